#pragma once

#include <array>
#include <lua.hpp>
#include <optional>
#include <string_view>

namespace freshet {

// Lua's patterns (section 6.4.1 of its manual). Lua's own matcher can backtrack for years with no
// hook; this one minds the run's time. It borrows both texts, and raises Lua errors.
class PatternMatcher {
 public:
  struct Span {
    size_t begin = 0;
    size_t end = 0;
  };

  // With `anchors`, a ^ at the start ties the pattern to where the search starts.
  PatternMatcher(lua_State* lua, std::string_view text, std::string_view pattern, bool anchors);

  bool anchored() const { return anchored_; }

  // The first match from `from` on, that does not end at `not_ending_at`.
  std::optional<Span> search(size_t from, size_t not_ending_at = std::string_view::npos);

  // These are of the last match. If the pattern has no captures, the whole match is the first.
  size_t capture_count() const { return count_; }
  void push_capture(size_t number) const;
  int push_captures() const;

 private:
  struct Capture {
    enum class Stage : uint8_t { kOpen, kClosed, kPosition };
    Span span;
    Stage stage = Stage::kOpen;
  };

  // Each takes a place in the text and one in the pattern, and gives where the match ends, or npos.
  size_t match(size_t at, size_t item);
  size_t match_items(size_t at, size_t item);
  size_t open_capture(size_t at, size_t item);
  size_t close_capture(size_t at, size_t item);
  size_t repeat(size_t at, size_t item, size_t mark);

  // These match only the item, and move `item` past it.
  size_t match_escape(size_t at, size_t& item);
  size_t match_balanced(size_t at, size_t& item);

  char pattern_at(size_t item) const { return item < pattern_.size() ? pattern_[item] : '\0'; }
  size_t end_of_class(size_t item) const;
  bool takes(size_t at, size_t item, size_t end);
  bool set_has(char letter, size_t item, size_t end) const;
  void spend(size_t steps);

  lua_State* lua_;
  std::string_view text_;
  std::string_view pattern_;
  bool anchored_;
  Span whole_;
  std::array<Capture, 32> captures_;
  size_t count_ = 0;
  size_t depth_ = 0;
  size_t steps_ = 0;  // since the last poll
};

}  // namespace freshet
