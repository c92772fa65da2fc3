#pragma once

#include <charconv>
#include <concepts>
#include <string>
#include <string_view>

#include "base/json.h"

namespace freshet {

// Appends one JSON value to a string, and puts in the commas. The caller pairs each begin with an
// end, and in an object gives a key before each value.
//
//   JsonWriter(out).begin_object().key("id").string("a").key("version").integer(7).end_object();
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  JsonWriter& begin_object() { return begin('{'); }
  JsonWriter& end_object() { return end('}'); }
  JsonWriter& begin_array() { return begin('['); }
  JsonWriter& end_array() { return end(']'); }

  JsonWriter& key(std::string_view name) {
    append_json_string(value(), name);
    out_ += ':';
    after_value_ = false;
    return *this;
  }

  JsonWriter& string(std::string_view text) {
    append_json_string(value(), text);
    return *this;
  }

  JsonWriter& integer(std::integral auto number) {
    char digits[24];
    return raw({digits, std::to_chars(digits, digits + sizeof digits, number).ptr});
  }

  JsonWriter& boolean(bool truth) { return raw(truth ? "true" : "false"); }
  JsonWriter& null() { return raw("null"); }

  // A value that is already JSON.
  JsonWriter& raw(std::string_view json) {
    value() += json;
    return *this;
  }

  // The string, for the caller to append exactly one value to: append_json(json.value(), ...).
  std::string& value() {
    if (after_value_) out_ += ',';
    after_value_ = true;
    return out_;
  }

 private:
  JsonWriter& begin(char bracket) {
    value() += bracket;
    after_value_ = false;
    return *this;
  }

  JsonWriter& end(char bracket) {
    out_ += bracket;
    after_value_ = true;
    return *this;
  }

  std::string& out_;
  bool after_value_ = false;
};

}  // namespace freshet
