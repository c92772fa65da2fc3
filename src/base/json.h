#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"

namespace freshet {

inline constexpr size_t kMaxJsonDepth = 64;
// Bounds memory: a value takes many times the two bytes that can spell it.
inline constexpr size_t kMaxJsonValues = 8'000'000;

// One value of a parsed document, valid until its parser parses again or ends.
struct Json {
  enum class Form : uint8_t { kNull, kBoolean, kNumber, kString, kArray, kObject };

  Form form = Form::kNull;
  std::string_view key;         // of an object's member
  std::string_view text;        // a string unescaped, a number as it was written, "true" or "false"
  std::span<const Json> items;  // an array's values or an object's members, in order

  // The member with this key, or null.
  const Json* find(std::string_view name) const;
};

// Keeps its buffers from one document to the next.
class JsonParser {
 public:
  JsonParser();
  ~JsonParser();

  // kMalformed names the offset; a text past the limits above is kTooLarge.
  Result<const Json*> parse(std::string_view text);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

// A byte that is not UTF-8 becomes U+FFFD.
void append_json_string(std::string& out, std::string_view text);

// Without white space, and with each number as it was written.
void append_json(std::string& out, const Json& value);

}  // namespace freshet
