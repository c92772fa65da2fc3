#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "base/result.h"

namespace freshet {

// Where a text came from, so that a byte offset in it can be named to the person who wrote it.
// It borrows the file or formula.
class Origin {
 public:
  static Origin of_file(std::string_view file) { return {file, true, kNoString}; }
  // The TOML value at `offset` in the file. Offsets count in a string's unescaped content.
  static Origin of_value(std::string_view file, size_t offset) { return {file, true, offset}; }
  static Origin of_formula(std::string_view formula) { return {formula, false, kNoString}; }

  // "line 3, column 12", or "column 12" for a lone formula. Columns count code points.
  std::string place(size_t offset) const;

  template <typename... Args>
  Error mistake(size_t offset, fmt::format_string<Args...> format, Args&&... args) const {
    return fail(ErrorKind::kUnfit, format, std::forward<Args>(args)...).at(place(offset));
  }

  // "past the limit of 100 links in a type".
  Error past_limit(size_t offset, size_t limit, std::string_view of_what) const;

 private:
  static constexpr size_t kNoString = std::string_view::npos;

  Origin(std::string_view text, bool has_lines, size_t value)
      : text_(text), has_lines_(has_lines), value_(value) {}

  std::string_view text_;
  bool has_lines_;
  size_t value_;
};

}  // namespace freshet
