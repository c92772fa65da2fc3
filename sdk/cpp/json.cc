#include "freshet/json.h"

#include <charconv>
#include <cmath>
#include <stdexcept>

#include "bytes.h"

namespace freshet::sdk {
namespace {

bool is_json_number(std::string_view text) {
  const auto take = [&](std::string_view any_of) {
    const bool found = !text.empty() && any_of.find(text.front()) != std::string_view::npos;
    if (found) text.remove_prefix(1);
    return found;
  };
  const auto take_digits = [&] {
    const size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
    text.remove_prefix(count);
    return count > 0;
  };
  take("-");
  if (!take("0") && !take_digits()) return false;
  if (take(".") && !take_digits()) return false;
  if (take("eE")) {
    take("+-");
    if (!take_digits()) return false;
  }
  return text.empty();
}

template <typename Number>
Number convert(const std::string& digits, const char* what) {
  Number number{};
  const char* end = digits.data() + digits.size();
  const auto result = std::from_chars(digits.data(), end, number);
  if (result.ec != std::errc() || result.ptr != end) {
    throw std::invalid_argument(digits + " does not fit " + what);
  }
  return number;
}

}  // namespace

Json::Json(double number) : form_(Form::kNumber) {
  if (!std::isfinite(number)) throw std::invalid_argument("a number must be finite");
  char digits[32];
  text_.assign(digits, std::to_chars(digits, digits + sizeof digits, number).ptr);
}

Json::Json(std::initializer_list<JsonMember> members) : form_(Form::kObject), members_(members) {}

Json Json::decimal(std::string_view digits) {
  Json json(digits);
  if (!is_json_number(digits)) throw std::invalid_argument("'" + json.text_ + "' is not a number");
  json.form_ = Form::kNumber;
  return json;
}

Json Json::array() { return array({}); }

Json Json::array(std::vector<Json> items) {
  Json json;
  json.form_ = Form::kArray;
  json.items_ = std::move(items);
  return json;
}

Json Json::object() {
  Json json;
  json.form_ = Form::kObject;
  return json;
}

void Json::expect(Form form) const {
  constexpr const char* kNames[] = {"null", "a boolean", "a number", "text", "a list", "an object"};
  if (form_ == form) return;
  throw std::invalid_argument(std::string("expected ") + kNames[static_cast<int>(form)] + ", not " +
                              kNames[static_cast<int>(form_)]);
}

bool Json::boolean() const {
  expect(Form::kBoolean);
  return text_ == "true";
}

int64_t Json::integer() const { return convert<int64_t>(digits(), "a 64-bit integer"); }

double Json::number() const { return convert<double>(digits(), "a double"); }

const std::string& Json::digits() const {
  expect(Form::kNumber);
  return text_;
}

const std::string& Json::text() const {
  expect(Form::kString);
  return text_;
}

const std::vector<Json>& Json::items() const {
  if (!is_null()) expect(Form::kArray);
  return items_;
}

const std::vector<JsonMember>& Json::members() const {
  if (!is_null()) expect(Form::kObject);
  return members_;
}

const Json& Json::operator[](std::string_view key) const {
  static const Json missing;
  for (const JsonMember& member : members()) {
    if (member.key == key) return member.value;
  }
  return missing;
}

Json& Json::set(std::string_view key, Json value) {
  if (is_null()) form_ = Form::kObject;
  expect(Form::kObject);
  std::erase_if(members_, [&](const JsonMember& member) { return member.key == key; });
  members_.push_back({std::string(key), std::move(value)});
  return *this;
}

std::string Json::dump() const {
  std::string out;
  append_to(out);
  if (!is_utf8(out)) throw std::invalid_argument("text must be UTF-8");
  return out;
}

void Json::append_to(std::string& out) const {
  switch (form_) {
    case Form::kNull: out += "null"; break;
    case Form::kBoolean:
    case Form::kNumber: out += text_; break;
    case Form::kString: append_quoted(out, text_); break;
    case Form::kArray:
      out += '[';
      for (const Json& item : items_) {
        if (&item != items_.data()) out += ',';
        item.append_to(out);
      }
      out += ']';
      break;
    case Form::kObject:
      out += '{';
      for (const JsonMember& member : members_) {
        if (&member != members_.data()) out += ',';
        append_quoted(out, member.key);
        out += ':';
        member.value.append_to(out);
      }
      out += '}';
      break;
  }
}

}  // namespace freshet::sdk
