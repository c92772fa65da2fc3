#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace freshet {

// Users' text for a message: in single quotes, cut short, with control characters escaped.
std::string quote(std::string_view text);

// "; did you mean 'effort'?" when one of `names` is near `given`, else "".
std::string suggestion(std::string_view given, const std::vector<std::string_view>& names);

// The same, over anything whose items have a `name`.
template <typename Items>
std::string suggestion_among(std::string_view given, const Items& items) {
  std::vector<std::string_view> names;
  names.reserve(items.size());
  for (const auto& item : items) names.emplace_back(item.name);
  return suggestion(given, names);
}

// At most `most` of them, and no part of a character.
std::string_view first_bytes(std::string_view text, size_t most);

// Decimal digits and nothing else.
std::optional<uint64_t> parse_whole_number(std::string_view text);

bool is_utf8(std::string_view text);

// The bytes of the character that `text` starts with, or 0 if it does not start with UTF-8.
size_t utf8_character_size(std::string_view text);

}  // namespace freshet
