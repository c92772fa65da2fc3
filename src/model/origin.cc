#include "model/origin.h"

#include <algorithm>
#include <charconv>

#include "model/unicode.h"

namespace freshet {
namespace {

// A piece of a TOML string, by its size in the file and once unescaped.
struct Piece {
  size_t written = 1;
  size_t meant = 1;
};

Piece escape_at(std::string_view rest) {
  if (rest[1] == 'u' || rest[1] == 'U') {
    const std::string_view digits = rest.substr(2, rest[1] == 'u' ? 4 : 8);
    uint32_t point = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), point, 16);
    size_t bytes = 1;
    for (const uint32_t limit : {0x80U, 0x800U, 0x10000U}) bytes += point >= limit ? 1 : 0;
    return {2 + digits.size(), bytes};
  }
  // A backslash that ends a line takes the white space after it along.
  const size_t next = std::min(rest.find_first_not_of(" \t\r\n", 1), rest.size());
  return next > 1 ? Piece{next, 0} : Piece{2, 1};
}

// Where the byte at `offset` in a valid TOML string was written, counted from its opening quote.
size_t written_offset(std::string_view string, size_t offset) {
  const bool escapes = string.starts_with('"');
  if (!escapes && !string.starts_with('\'')) return 0;
  size_t at = 1;
  if (string.starts_with(escapes ? R"(""")" : "'''")) {
    at = 3;
    if (string.substr(at).starts_with("\r\n")) ++at;
    if (string.substr(at).starts_with('\n')) ++at;
  }
  while (at + 1 < string.size()) {
    Piece piece;
    if (escapes && string[at] == '\\') piece = escape_at(string.substr(at));
    if (string[at] == '\r') piece = {2, 1};
    if (piece.meant > offset) break;
    at += piece.written;
    offset -= piece.meant;
  }
  return at;
}

}  // namespace

std::string Origin::place(size_t offset) const {
  if (value_ != kNoString) offset = value_ + written_offset(text_.substr(value_), offset);
  const std::string_view before = text_.substr(0, offset);
  if (!has_lines_) return fmt::format("column {}", count_code_points(before) + 1);
  return fmt::format("line {}, column {}", std::ranges::count(before, '\n') + 1,
                     count_code_points(before.substr(before.rfind('\n') + 1)) + 1);
}

Error Origin::past_limit(size_t offset, size_t limit, std::string_view of_what) const {
  return fail(ErrorKind::kTooLarge, "past the limit of {} {}", limit, of_what).at(place(offset));
}

}  // namespace freshet
