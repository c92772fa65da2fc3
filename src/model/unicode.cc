#include "model/unicode.h"

#include <unicode/casemap.h>
#include <unicode/uchar.h>
#include <unicode/ustring.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <functional>

namespace freshet {
namespace {

bool starts_code_point(char byte) { return (byte & 0xc0) != 0x80; }

// Reads the code point at `at`, and moves past it.
UChar32 next_code_point(std::string_view text, size_t& at) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  UChar32 point = 0;
  U8_NEXT_OR_FFFD(bytes, at, text.size(), point);
  return point;
}

template <typename Test>
size_t size_of_run(std::string_view text, Test test) {
  size_t size = 0;
  for (size_t at = 0; at < text.size() && test(next_code_point(text, at));) size = at;
  return size;
}

}  // namespace

size_t count_code_points(std::string_view text) {
  return static_cast<size_t>(std::ranges::count_if(text, starts_code_point));
}

std::string_view first_code_points(std::string_view text, size_t count) {
  size_t size = 0;
  for (; count > 0 && size < text.size(); --count) next_code_point(text, size);
  return text.substr(0, size);
}

std::string_view leading_identifier(std::string_view text) {
  UProperty property = UCHAR_XID_START;
  return text.substr(0, size_of_run(text, [&](UChar32 point) {
                       const bool fits = point == '_' || u_hasBinaryProperty(point, property) != 0;
                       property = UCHAR_XID_CONTINUE;
                       return fits;
                     }));
}

std::string_view without_leading_space(std::string_view text) {
  return text.substr(size_of_run(text, u_isUWhiteSpace));
}

std::string_view trimmed(std::string_view text) {
  text = without_leading_space(text);
  while (!text.empty()) {
    size_t last = text.size() - 1;
    while (last > 0 && !starts_code_point(text[last])) --last;
    if (!without_leading_space(text.substr(last)).empty()) break;
    text = text.substr(0, last);
  }
  return text;
}

std::optional<std::string> in_case(Case wanted, std::string_view text, size_t most) {
  constexpr size_t kMostGrowth = 3;  // one code point can become three
  std::string out(std::min(most, kMostGrowth * text.size()), '\0');
  if (text.empty()) return out;
  const auto map = [&](auto... args) {
    return wanted == Case::kUpper ? icu::CaseMap::utf8ToUpper(args...)
                                  : icu::CaseMap::utf8ToLower(args...);
  };
  UErrorCode status = U_ZERO_ERROR;
  const int32_t size = map("", 0U, text.data(), static_cast<int32_t>(text.size()), out.data(),
                           static_cast<int32_t>(out.size()), nullptr, std::ref(status));
  if (U_FAILURE(status) != 0) return std::nullopt;
  out.resize(static_cast<size_t>(size));
  return out;
}

std::optional<std::string> utf8_from_utf16(std::string_view bytes) {
  if (bytes.size() % 2 != 0) return std::nullopt;
  const size_t high = bytes.starts_with('\xff') ? 1 : 0;
  std::u16string units;
  for (size_t at = 2; at < bytes.size(); at += 2) {
    units += static_cast<char16_t>(static_cast<uint8_t>(bytes[at + high]) << 8 |
                                   static_cast<uint8_t>(bytes[at + 1 - high]));
  }
  std::string out(3 * units.size(), '\0');
  int32_t size = 0;
  UErrorCode status = U_ZERO_ERROR;
  u_strToUTF8(out.data(), static_cast<int32_t>(out.size()), &size, units.data(),
              static_cast<int32_t>(units.size()), &status);
  if (U_FAILURE(status) != 0) return std::nullopt;
  out.resize(static_cast<size_t>(size));
  return out;
}

}  // namespace freshet
