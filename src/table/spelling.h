#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"

// How names, text and ids are spelled in cells. Each way of writing stands beside its reading.

namespace freshet {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

constexpr bool is_ascii_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_ascii_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

// Removes `prefix` if the text starts with it.
inline bool eat(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Removes and gives the digits that the text starts with.
std::string_view eat_digits(std::string_view& text);

// Removes one space of any kind: no-break, thin and zero-width ones too.
bool eat_space(std::string_view& text);
std::string_view trim_spaces(std::string_view text);

bool is_ascii(std::string_view text);
std::string ascii_lower(std::string_view text);

// The same for "Due Date", "due-date" and "due_date".
std::string name_key(std::string_view name);

// A spreadsheet would run text that starts with = + - or @, so that gets an apostrophe before it.
bool needs_guard(std::string_view text);
std::string_view without_guard(std::string_view cell);

// An id stands bare, or in double quotes with its own doubled.
bool needs_id_quotes(std::string_view id);
void append_in_quotes(std::string& out, std::string_view text);

struct SpelledId {
  std::string_view id;  // borrows from the cell or the arena
  bool quoted = false;
};

SpelledId read_id(std::string_view cell, Arena& arena);

// Adds the ids that | separates, leaving out empty ones.
void read_id_list(std::string_view cell, Arena& arena, std::vector<std::string_view>& ids);

}  // namespace freshet
