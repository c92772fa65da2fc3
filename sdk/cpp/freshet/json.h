#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace freshet::sdk {

struct JsonMember;

// A JSON value. A number keeps the digits that it was written with. Asking a value for a form that
// it does not have throws std::invalid_argument.
//
//   Json fields = {{"name", "bolt"}, {"cost", Json::decimal("0.10")}};
class Json {
 public:
  enum class Form : uint8_t { kNull, kBoolean, kNumber, kString, kArray, kObject };

  Json();
  Json(std::nullptr_t);
  Json(bool truth);
  template <std::integral Integer>
  Json(Integer number);
  Json(double number);  // must be finite
  Json(std::string text);
  Json(std::string_view text);
  Json(const char* text);
  Json(std::initializer_list<JsonMember> members);

  static Json decimal(std::string_view digits);
  static Json array();
  static Json array(std::vector<Json> items);
  static Json object();
  static Json parse(std::string_view text);

  Form form() const { return form_; }
  bool is_null() const { return form_ == Form::kNull; }
  bool boolean() const;
  int64_t integer() const;
  double number() const;
  const std::string& digits() const;
  const std::string& text() const;
  std::string text_or_empty() const { return is_null() ? "" : text(); }

  // Null counts as an empty array or object, and a member that is missing as null.
  const std::vector<Json>& items() const;
  const std::vector<JsonMember>& members() const;
  const Json& operator[](std::string_view key) const;
  Json& set(std::string_view key, Json value);

  // Throws if any text is not UTF-8.
  std::string dump() const;

 private:
  friend struct JsonBuilder;

  void expect(Form form) const;
  void append_to(std::string& out) const;

  Form form_ = Form::kNull;
  std::string text_;
  std::vector<Json> items_;
  std::vector<JsonMember> members_;
};

struct JsonMember {
  std::string key;
  Json value;
};

// A constructor needs JsonMember to be complete.
inline Json::Json() = default;
inline Json::Json(std::nullptr_t) {}
inline Json::Json(bool truth) : form_(Form::kBoolean), text_(truth ? "true" : "false") {}
template <std::integral Integer>
Json::Json(Integer number) : form_(Form::kNumber), text_(std::to_string(number)) {}
inline Json::Json(std::string text) : form_(Form::kString), text_(std::move(text)) {}
inline Json::Json(std::string_view text) : Json(std::string(text)) {}
inline Json::Json(const char* text) : Json(std::string(text)) {}

}  // namespace freshet::sdk
