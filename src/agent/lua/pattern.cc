#include "agent/lua/pattern.h"

#include <cctype>

#include "agent/lua/meter.h"
#include "agent/lua/stack.h"

namespace freshet {
namespace {

constexpr size_t kNoMatch = std::string_view::npos;
constexpr size_t kMostMatchDepth = 200;

// Whether `%name` takes the letter.
bool class_has(unsigned char letter, unsigned char name) {
  int has = 0;
  switch (std::tolower(name)) {
    case 'a': has = std::isalpha(letter); break;
    case 'c': has = std::iscntrl(letter); break;
    case 'd': has = std::isdigit(letter); break;
    case 'g': has = std::isgraph(letter); break;
    case 'l': has = std::islower(letter); break;
    case 'p': has = std::ispunct(letter); break;
    case 's': has = std::isspace(letter); break;
    case 'u': has = std::isupper(letter); break;
    case 'w': has = std::isalnum(letter); break;
    case 'x': has = std::isxdigit(letter); break;
    default: return letter == name;
  }
  return (has != 0) != (std::isupper(name) != 0);
}

// Whether `%name` is an item of its own, and not a class.
bool starts_escape(char name) { return name == 'b' || name == 'f' || (name >= '0' && name <= '9'); }

}  // namespace

PatternMatcher::PatternMatcher(lua_State* lua, std::string_view text, std::string_view pattern,
                               bool anchors)
    : lua_(lua), text_(text), pattern_(pattern), anchored_(anchors && pattern.starts_with('^')) {
  if (anchored_) pattern_.remove_prefix(1);
}

std::optional<PatternMatcher::Span> PatternMatcher::search(size_t from, size_t not_ending_at) {
  for (size_t at = from; at <= text_.size(); ++at) {
    count_ = 0;
    whole_ = {at, match(at, 0)};
    if (whole_.end != kNoMatch && whole_.end != not_ending_at) return whole_;
    if (anchored_) break;
  }
  return std::nullopt;
}

void PatternMatcher::push_capture(size_t number) const {
  if (number >= std::max<size_t>(count_, 1)) {
    raise_error(lua_, "the pattern has no capture {}", number + 1);
  }
  const Capture capture =
      count_ == 0 ? Capture{whole_, Capture::Stage::kClosed} : captures_[number];
  if (capture.stage == Capture::Stage::kOpen) raise_error(lua_, "the pattern lacks a ')'");
  if (capture.stage == Capture::Stage::kPosition) {
    lua_pushinteger(lua_, static_cast<lua_Integer>(capture.span.begin) + 1);
  } else {
    push_text(lua_, text_.substr(capture.span.begin, capture.span.end - capture.span.begin));
  }
}

int PatternMatcher::push_captures() const {
  const int count = std::max(static_cast<int>(count_), 1);
  luaL_checkstack(lua_, count, nullptr);
  for (int number = 0; number < count; ++number) push_capture(number);
  return count;
}

size_t PatternMatcher::match(size_t at, size_t item) {
  if (++depth_ > kMostMatchDepth) raise_error(lua_, "the pattern is too complex");
  spend(1);
  const size_t end = match_items(at, item);
  --depth_;
  return end;
}

size_t PatternMatcher::match_items(size_t at, size_t item) {
  while (item < pattern_.size() && at != kNoMatch) {
    const char first = pattern_[item];
    if (first == '(') return open_capture(at, item + 1);
    if (first == ')') return close_capture(at, item + 1);
    if (first == '$' && item + 1 == pattern_.size()) return at == text_.size() ? at : kNoMatch;
    if (first == '%' && starts_escape(pattern_at(item + 1))) {
      at = match_escape(at, item);
      continue;
    }
    const size_t end = end_of_class(item);
    const char mark = pattern_at(end);
    const bool taken = takes(at, item, end);
    const bool optional = mark == '*' || mark == '-' || mark == '?';
    if (taken && (optional || mark == '+')) return repeat(at, item, end);
    if (!taken && !optional) return kNoMatch;
    at += static_cast<size_t>(taken);
    item = end + static_cast<size_t>(optional);
  }
  return at;
}

size_t PatternMatcher::open_capture(size_t at, size_t item) {
  if (count_ == captures_.size()) raise_error(lua_, "the pattern has too many captures");
  const bool position = pattern_at(item) == ')';
  captures_[count_++] = {{at, at}, position ? Capture::Stage::kPosition : Capture::Stage::kOpen};
  const size_t end = match(at, position ? item + 1 : item);
  if (end == kNoMatch) --count_;
  return end;
}

size_t PatternMatcher::close_capture(size_t at, size_t item) {
  for (size_t number = count_; number-- > 0;) {
    Capture& capture = captures_[number];
    if (capture.stage != Capture::Stage::kOpen) continue;
    capture = {{capture.span.begin, at}, Capture::Stage::kClosed};
    const size_t end = match(at, item);
    if (end == kNoMatch) capture.stage = Capture::Stage::kOpen;
    return end;
  }
  raise_error(lua_, "the pattern lacks a '('");
}

// The class is known to take the letter at `at`.
size_t PatternMatcher::repeat(size_t at, size_t item, size_t mark) {
  if (pattern_[mark] == '-') {
    for (;; ++at) {
      const size_t end = match(at, mark + 1);
      if (end != kNoMatch || !takes(at, item, mark)) return end;
    }
  }
  const size_t least = pattern_[mark] == '+' ? at + 1 : at;
  size_t most = at + 1;
  while (pattern_[mark] != '?' && takes(most, item, mark)) ++most;
  for (;; --most) {
    const size_t end = match(most, mark + 1);
    if (end != kNoMatch || most == least) return end;
  }
}

size_t PatternMatcher::match_escape(size_t at, size_t& item) {
  const char name = pattern_[item + 1];
  item += 2;
  if (name == 'b') return match_balanced(at, item);
  if (name == 'f') {
    if (pattern_at(item) != '[') raise_error(lua_, "the pattern lacks a '[' after %f");
    const size_t end = end_of_class(item);
    spend(end - item);
    const bool edge = !set_has(at == 0 ? '\0' : text_[at - 1], item, end) &&
                      set_has(at == text_.size() ? '\0' : text_[at], item, end);
    item = end;
    return edge ? at : kNoMatch;
  }
  const auto number = static_cast<size_t>(name - '1');
  if (number >= count_ || captures_[number].stage == Capture::Stage::kOpen) {
    raise_error(lua_, "the pattern has no capture {} before %{}", name, name);
  }
  if (captures_[number].stage == Capture::Stage::kPosition) return kNoMatch;
  const Span span = captures_[number].span;
  const std::string_view again = text_.substr(span.begin, span.end - span.begin);
  spend(again.size() + 1);
  return text_.substr(at).starts_with(again) ? at + again.size() : kNoMatch;
}

size_t PatternMatcher::match_balanced(size_t at, size_t& item) {
  if (item + 2 > pattern_.size()) raise_error(lua_, "the pattern lacks two letters after %b");
  const char opener = pattern_[item++];
  const char closer = pattern_[item++];
  if (at == text_.size() || text_[at] != opener) return kNoMatch;
  size_t open = 1;
  while (++at < text_.size()) {
    spend(1);
    if (text_[at] == closer) {
      if (--open == 0) return at + 1;
    } else if (text_[at] == opener) {
      ++open;
    }
  }
  return kNoMatch;
}

size_t PatternMatcher::end_of_class(size_t item) const {
  const auto past_letter = [&](size_t place) { return place + (pattern_at(place) == '%' ? 2 : 1); };
  if (pattern_[item] != '[') {
    if (past_letter(item) > pattern_.size()) raise_error(lua_, "the pattern ends with a lone %");
    return past_letter(item);
  }
  // The first letter of a set may be a ].
  size_t place = past_letter(item + (pattern_at(item + 1) == '^' ? 2 : 1));
  while (place < pattern_.size() && pattern_[place] != ']') place = past_letter(place);
  if (place >= pattern_.size()) raise_error(lua_, "the pattern lacks a ']'");
  return place + 1;
}

bool PatternMatcher::takes(size_t at, size_t item, size_t end) {
  spend(end - item);
  if (at >= text_.size()) return false;
  if (pattern_[item] == '[') return set_has(text_[at], item, end);
  if (pattern_[item] == '%') return class_has(text_[at], pattern_[item + 1]);
  return pattern_[item] == '.' || pattern_[item] == text_[at];
}

bool PatternMatcher::set_has(char letter, size_t item, size_t end) const {
  std::string_view set = pattern_.substr(item + 1, end - item - 2);
  const bool negated = set.starts_with('^');
  if (negated) set.remove_prefix(1);
  const auto byte = [](char value) { return static_cast<unsigned char>(value); };
  bool has = false;
  while (!set.empty() && !has) {
    if (set[0] == '%') {
      has = class_has(letter, set.size() > 1 ? set[1] : ']');
      set.remove_prefix(std::min<size_t>(set.size(), 2));
    } else {
      const size_t last = set.size() > 2 && set[1] == '-' ? 2 : 0;
      has = byte(set[0]) <= byte(letter) && byte(letter) <= byte(set[last]);
      set.remove_prefix(last + 1);
    }
  }
  return has != negated;
}

void PatternMatcher::spend(size_t steps) {
  steps_ += steps;
  if (steps_ < 256) return;
  steps_ = 0;
  ScriptMeter::of(lua_).poll();
}

}  // namespace freshet
