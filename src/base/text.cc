#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <numeric>

namespace freshet {
namespace {

constexpr size_t kMostQuotedBytes = 80;

bool same_letter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

// Insertions, deletions, replacements and swaps of neighbours, ignoring case.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> old(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replace = old[j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1);
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, replace});
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string_view first_bytes(std::string_view text, size_t most) {
  size_t size = std::min(text.size(), most);
  while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) --size;
  return text.substr(0, size);
}

std::string quote(std::string_view text) {
  const std::string_view shown = first_bytes(text, kMostQuotedBytes);
  const size_t size = shown.size();
  const bool valid = is_utf8(shown);
  std::string out = "'";
  for (const char letter : shown) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < 0x20 || byte == 0x7f || (byte >= 0x80 && !valid)) {
      out += fmt::format("\\x{:02x}", byte);
    } else {
      out += letter;
    }
  }
  return out + (size < text.size() ? "...'" : "'");
}

std::string suggestion(std::string_view given, const std::vector<std::string_view>& names) {
  if (given.size() > kMostQuotedBytes) return "";
  size_t best = std::max<size_t>(1, (given.size() + 1) / 3) + 1;
  std::string_view nearest;
  for (const std::string_view name : names) {
    if (name.empty() || name == given || name.size() > 2 * kMostQuotedBytes) continue;
    const size_t distance = edit_distance(given, name);
    if (distance < best && distance < std::max(given.size(), name.size())) {
      best = distance;
      nearest = name;
    }
  }
  return nearest.empty() ? "" : "; did you mean " + quote(nearest) + "?";
}

size_t utf8_character_size(std::string_view text) {
  if (text.empty()) return 0;
  const auto size = static_cast<size_t>(std::countl_one(static_cast<unsigned char>(text[0])));
  if (size == 0) return 1;
  return size <= text.size() && is_utf8(text.substr(0, size)) ? size : 0;
}

std::optional<uint64_t> parse_whole_number(std::string_view text) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace freshet
