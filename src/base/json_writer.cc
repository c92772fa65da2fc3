#include "base/json_writer.h"

#include "base/text.h"

namespace freshet {
namespace {

void append_json_escape(std::string& out, unsigned char byte) {
  constexpr std::string_view kHex = "0123456789abcdef";
  switch (byte) {
    case '"': out += "\\\""; break;
    case '\\': out += "\\\\"; break;
    case '\n': out += "\\n"; break;
    case '\r': out += "\\r"; break;
    case '\t': out += "\\t"; break;
    default:
      if (byte >= 0x80) {
        out += "\\ufffd";
      } else {
        out.append("\\u00").append({kHex[byte >> 4], kHex[byte & 0xf]});
      }
  }
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  size_t copied = 0;
  bool known_utf8 = false;
  bool checked = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte >= 0x80) {
      if (!std::exchange(checked, true)) known_utf8 = is_utf8(text);
      if (const size_t size = known_utf8 ? 1 : utf8_character_size(text.substr(at)); size > 0) {
        at += size - 1;
        continue;
      }
    } else if (byte >= 0x20 && byte != '"' && byte != '\\' && byte != 0x7f) {
      continue;
    }
    out.append(text, copied, at - copied);
    append_json_escape(out, byte);
    copied = at + 1;
  }
  out.append(text, copied);
  out += '"';
}

void append_json(std::string& out, const Json& value) {
  JsonWriter json(out);
  switch (value.form) {
    case Json::Form::kNull: json.null(); break;
    case Json::Form::kBoolean:
    case Json::Form::kNumber: json.raw(value.text); break;
    case Json::Form::kString: json.string(value.text); break;
    case Json::Form::kArray:
      json.begin_array();
      for (const Json& item : value.items) append_json(json.value(), item);
      json.end_array();
      break;
    case Json::Form::kObject:
      json.begin_object();
      for (const Json& item : value.items) append_json(json.key(item.key).value(), item);
      json.end_object();
      break;
  }
}

}  // namespace freshet
