#include "model/reader.h"

#include <algorithm>

#include "base/text.h"
#include "model/digits.h"
#include "model/lexer.h"
#include "model/limits.h"
#include "model/literal.h"
#include "model/unicode.h"

namespace freshet {
namespace {

std::string_view form_in_words(Entry::Form form) {
  switch (form) {
    case Entry::Form::kTable: return "a table";
    case Entry::Form::kArray: return "a list";
    case Entry::Form::kText: return "text in quotes";
    case Entry::Form::kInteger:
    case Entry::Form::kFloat: return "a number";
    case Entry::Form::kBoolean: return "true or false";
    case Entry::Form::kDate:
    case Entry::Form::kDatetime: return "a date";
  }
  FRESHET_UNREACHABLE();
}

// "; did you mean 'text'?", or else all that may be written.
std::string choices(std::string_view given, const std::vector<std::string_view>& names) {
  std::string advice = suggestion(given, names);
  if (!advice.empty()) return advice;
  for (const std::string_view name : names) {
    advice.append(advice.empty() ? "; expected one of: " : ", ").append(name);
  }
  return advice;
}

Json::Form json_form_of(Entry::Form form) {
  switch (form) {
    case Entry::Form::kTable: return Json::Form::kObject;
    case Entry::Form::kArray: return Json::Form::kArray;
    case Entry::Form::kInteger:
    case Entry::Form::kFloat: return Json::Form::kNumber;
    case Entry::Form::kBoolean: return Json::Form::kBoolean;
    default: return Json::Form::kString;
  }
}

// As Literal::text holds it.
Result<std::string> literal_text(const Entry& entry, const Origin& origin) {
  if (entry.form == Entry::Form::kFloat && !parse_number(entry.text)) {
    return origin.mistake(entry.offset, "{} is not a finite number", quote(entry.text));
  }
  const bool table = entry.form == Entry::Form::kTable;
  if (!table && entry.form != Entry::Form::kArray) return entry.text;
  std::string json = table ? "{" : "[";
  for (const Entry& item : entry.items) {
    if (json.size() > 1) json += ',';
    if (table) {
      append_json_string(json, item.key);
      json += ':';
    }
    FRESHET_ASSIGN(const std::string text, literal_text(item, origin));
    append_json(json, Literal{json_form_of(item.form), text});
  }
  return json + (table ? '}' : ']');
}

}  // namespace

Status Reader::expect(const Entry& entry, Entry::Form form) const {
  if (entry.form == form) return {};
  return origin_.mistake(entry.offset, "expected {}{}, but found {}", form_in_words(form),
                         entry.key.empty() ? "" : " for " + quote(entry.key),
                         form_in_words(entry.form));
}

Status Reader::expect_keys(const Entry& entry, Keys keys) const {
  FRESHET_TRY(expect(entry, Entry::Form::kTable));
  for (const Entry& item : entry.items) {
    if (std::ranges::count(keys, item.key) == 0) {
      return origin_.mistake(item.key_offset, "unknown key {}{}", quote(item.key),
                             choices(item.key, keys));
    }
  }
  return {};
}

Status Reader::refuse_key(const Entry& table, std::string_view key,
                          std::string_view feature) const {
  const Entry* entry = table.find(key);
  if (entry == nullptr) return {};
  return origin_.mistake(entry->key_offset, "{} are not supported; remove {}", feature, quote(key));
}

Result<const Entry*> Reader::required(const Entry& table, std::string_view key) const {
  if (const Entry* entry = table.find(key)) return entry;
  return origin_.mistake(table.key_offset, "{} lacks the key {}", quote(table.key), quote(key));
}

Status Reader::check_name(std::string_view name, size_t offset) const {
  if (name.size() > kMaxNameBytes)
    return origin_.past_limit(offset, kMaxNameBytes, "bytes in a name");
  if (name.empty() || leading_identifier(name) != name) {
    return origin_.mistake(offset,
                           "{} cannot be a name; use letters, digits and '_', and no digit first",
                           quote(name));
  }
  if (name == "id") return origin_.mistake(offset, "'id' is reserved: every node has one already");
  if (name == "payload" || is_keyword(name)) {
    return origin_.mistake(offset, "{} is reserved for formulas; choose another name", quote(name));
  }
  return {};
}

Result<std::span<const Entry>> Reader::named_items(const Entry& table, std::string_view key,
                                                   size_t limit, std::string_view of_what) const {
  const Entry* section = table.find(key);
  if (section == nullptr) return std::span<const Entry>();
  FRESHET_TRY(expect(*section, Entry::Form::kTable));
  if (section->items.size() > limit) {
    return origin_.past_limit(section->items[limit].key_offset, limit, of_what);
  }
  for (const Entry& item : section->items) FRESHET_TRY(check_name(item.key, item.key_offset));
  return std::span(section->items);
}

Result<Kind> Reader::read_kind(const Entry& entry) const {
  FRESHET_TRY(expect(entry, Entry::Form::kText));
  std::vector<std::string_view> names;
  for (const Kind kind :
       {Kind::kText, Kind::kNumber, Kind::kInteger, Kind::kDecimal, Kind::kBoolean, Kind::kDate,
        Kind::kDatetime, Kind::kChoice, Kind::kJson}) {
    if (name_of(kind) == entry.text) return kind;
    names.push_back(name_of(kind));
  }
  return origin_.mistake(entry.offset, "unknown field type {}{}", quote(entry.text),
                         choices(entry.text, names));
}

Result<Value> Reader::read_value(const Entry& entry, const Field& field) const {
  FRESHET_ASSIGN(const std::string text, literal_text(entry, origin_));
  Arena arena;
  const Result<Datum> datum = to_datum(field, {json_form_of(entry.form), text}, arena);
  if (datum.ok()) return Value(field.kind, *datum);
  return datum.error()
      .at(fmt::format("the {} of {}", entry.key, quote(field.name)))
      .at(origin_.place(entry.offset));
}

Result<std::vector<std::string>> Reader::read_options(const Entry& list) const {
  FRESHET_TRY(expect(list, Entry::Form::kArray));
  if (list.items.empty()) return origin_.mistake(list.offset, "a choice needs at least one option");
  if (list.items.size() > kMaxOptions)
    return origin_.past_limit(list.offset, kMaxOptions, "options");
  std::vector<std::string> options;
  for (const Entry& item : list.items) {
    FRESHET_TRY(expect(item, Entry::Form::kText));
    if (item.text.empty()) return origin_.mistake(item.offset, "an option cannot be empty");
    if (std::ranges::count(options, item.text) > 0) {
      return origin_.mistake(item.offset, "the option {} is listed twice", quote(item.text));
    }
    options.push_back(item.text);
  }
  return options;
}

Result<Field> Reader::read_field(const Entry& entry) const {
  const Entry* type = &entry;
  if (entry.form == Entry::Form::kTable) {
    FRESHET_TRY(refuse_key(entry, "length", "vector fields"));
    FRESHET_TRY(expect_keys(entry, {"type", "default", "options"}));
    FRESHET_ASSIGN(type, required(entry, "type"));
  }
  Field field{entry.key};
  FRESHET_ASSIGN(field.kind, read_kind(*type));
  field.initial = Value(field.kind, {});
  if (const Entry* options = entry.find("options")) {
    if (field.kind != Kind::kChoice) {
      return origin_.mistake(options->key_offset, "only a field of type 'choice' has options");
    }
    FRESHET_ASSIGN(field.options, read_options(*options));
  } else if (field.kind == Kind::kChoice) {
    return origin_.mistake(
        type->offset, R"(a choice needs options: {{ type = "choice", options = ["a", "b"] }})");
  }
  if (const Entry* initial = entry.find("default")) {
    FRESHET_ASSIGN(field.initial, read_value(*initial, field));
  }
  return field;
}

Result<std::vector<Field>> Reader::read_fields(const Entry& table, std::string_view key) const {
  FRESHET_ASSIGN(const auto entries, named_items(table, key, kMaxFields, "fields"));
  std::vector<Field> fields;
  for (const Entry& entry : entries) {
    FRESHET_ASSIGN(Field field, read_field(entry));
    fields.push_back(std::move(field));
  }
  return fields;
}

Result<WrittenFormula> Reader::read_formula(const Entry& entry) const {
  // A bare number or boolean reads the same as a formula.
  if (entry.form != Entry::Form::kInteger && entry.form != Entry::Form::kFloat &&
      entry.form != Entry::Form::kBoolean) {
    FRESHET_TRY(expect(entry, Entry::Form::kText));
  }
  const Origin origin = Origin::of_value(file_, entry.offset);
  FRESHET_ASSIGN(Syntax syntax, parse_formula(entry.text, origin));
  return WrittenFormula{entry.text, origin, std::move(syntax)};
}

}  // namespace freshet
