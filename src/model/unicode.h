#pragma once

#include <optional>
#include <string>
#include <string_view>

// Text by code points. Every function but utf8_from_utf16 expects valid UTF-8.
namespace freshet {

size_t count_code_points(std::string_view text);
// The first `count` code points, or all if there are fewer.
std::string_view first_code_points(std::string_view text, size_t count);

// The letters, digits and underscores that `text` starts with; empty if it starts with a digit.
std::string_view leading_identifier(std::string_view text);

// White space is Unicode's, so it includes the no-break space.
std::string_view without_leading_space(std::string_view text);
std::string_view trimmed(std::string_view text);

enum class Case : bool { kLower, kUpper };

// By the rules that are common to all languages. Nullopt if it would have over `most` bytes.
std::optional<std::string> in_case(Case wanted, std::string_view text, size_t most);

// `bytes` starts with a byte order mark, which is dropped. Nullopt if they are not UTF-16.
std::optional<std::string> utf8_from_utf16(std::string_view bytes);

}  // namespace freshet
