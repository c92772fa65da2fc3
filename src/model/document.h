#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace freshet {

// A value in a TOML file. Offsets are in bytes.
struct TomlEntry {
  enum class Form : uint8_t { kTable, kArray, kText, kInteger, kFloat, kBoolean, kDate, kDatetime };

  Form form = Form::kTable;
  size_t offset = 0;
  std::string key;
  size_t key_offset = 0;
  std::string text;  // a string unescaped; a number in JSON's syntax, with all its digits
  std::vector<TomlEntry> items;  // in the order of the file

  // The item with this key, or null.
  const TomlEntry* find(std::string_view name) const;
};

// A model file's bytes as UTF-8 without a byte order mark.
Result<std::string> decode_file(std::string_view bytes);

// `file` is what decode_file gave. The result's depth is bounded.
Result<TomlEntry> parse_document(std::string_view file);

}  // namespace freshet
