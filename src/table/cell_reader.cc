#include "table/cell_reader.h"

#include <algorithm>

#include "base/text.h"
#include "model/action.h"
#include "table/number_text.h"

namespace freshet {
namespace {

using Words = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view text, Words words) {
  constexpr size_t kLongestWord = 10;
  return text.size() <= kLongestWord && std::ranges::count(words, ascii_lower(text)) != 0;
}

// Whether the cell is text that a person may have typed, and not a JSON value of another form.
bool is_spelled(const InputCell& cell) {
  return cell.json == nullptr || cell.json->form == Json::Form::kString;
}

// With no currency, only its padding tells the accounting format's zero from a dash for a blank.
bool is_padded_zero(const InputCell& cell) {
  return cell.text.ends_with("  ") && cell.text.starts_with(' ') &&
         is_numeric(cell.column->field->kind) && trim_spaces(cell.text) == "-";
}

// In JSON Lines, a string for a number or a date is read as a CSV cell would be, and so is a number
// for text, a choice or a boolean.
bool needs_no_reading(const Json& json, Kind kind) {
  if (kind == Kind::kJson) return true;
  if (json.form == Json::Form::kString) return kind == Kind::kText;
  return json.form != Json::Form::kNumber || is_numeric(kind) || is_date_kind(kind);
}

// The option that differs from `text` at most in case and spacing, or null.
const std::string* find_option(const Field& field, std::string_view text) {
  if (const auto exact = std::ranges::find(field.options, text); exact != field.options.end()) {
    return &*exact;
  }
  const auto is_near = [key = name_key(text)](const std::string& option) {
    return !key.empty() && name_key(option) == key;
  };
  if (std::ranges::count_if(field.options, is_near) != 1) return nullptr;
  return &*std::ranges::find_if(field.options, is_near);
}

Result<Literal> read_boolean(std::string_view text) {
  if (is_one_of(text, {"true", "yes", "y", "t", "1", "1.0", "on", "x", "wahr", "ja", "vrai", "oui",
                       "verdadero"})) {
    return Literal{Json::Form::kBoolean, "true"};
  }
  if (is_one_of(text, {"false", "no", "n", "f", "0", "0.0", "off", "falsch", "nein", "faux", "non",
                       "falso"})) {
    return Literal{Json::Form::kBoolean, "false"};
  }
  return fail(ErrorKind::kUnfit, "{} is not a boolean; write true or false", quote(text));
}

Result<std::string_view> id_of_json(const Json& json) {
  if (json.form != Json::Form::kString && json.form != Json::Form::kNumber) {
    return fail(ErrorKind::kUnfit, "an id must be a string or a number");
  }
  return json.text;
}

Status read_json_targets(const InputCell& cell, Arena& arena,
                         std::vector<std::string_view>& targets) {
  const Json& json = *cell.json;
  if (json.form == Json::Form::kNull) return {};
  if (json.form == Json::Form::kString && (cell.column->link->many || json.text.empty())) {
    read_id_list(json.text, arena, targets);
    return {};
  }
  for (const Json& item : json.form == Json::Form::kArray ? json.items : std::span(&json, 1)) {
    FRESHET_ASSIGN(targets.emplace_back(), id_of_json(item));
  }
  return {};
}

}  // namespace

void CellReader::observe(const InputCell& cell, size_t line) {
  const std::string_view text = trim_spaces(cell.text);
  if (is_spelled(cell) && !text.empty()) conventions_.observe(*cell.column, text, line);
}

bool CellReader::is_blank_marker(const InputCell& cell) {
  const Field& field = *cell.column->field;
  const std::string_view text = trim_spaces(cell.text);
  if (!is_spelled(cell) || text.empty() || is_ascii_digit(text.back())) return false;
  if (field.kind == Kind::kText || field.kind == Kind::kJson || is_padded_zero(cell)) return false;
  return is_one_of(text, {"n/a", "#n/a", "na", "n.a.", "<na>", "nan", "nat", "null", "(null)",
                          "nil", "none", "\\n", "-", "--", "\u2013", "\u2014"}) &&
         find_option(field, text) == nullptr;
}

Result<Literal> CellReader::read(const InputCell& cell, Arena& arena) {
  FRESHET_ASSIGN(const Literal literal, read_unchecked(cell, arena));
  FRESHET_TRY(to_datum(*cell.column->field, literal, arena));
  return literal;
}

Result<Literal> CellReader::read_unchecked(const InputCell& cell, Arena& arena) {
  const Field& field = *cell.column->field;
  const bool is_csv = cell.json == nullptr;
  if (!is_csv && needs_no_reading(*cell.json, field.kind)) return literal_of(*cell.json, arena);
  if (field.kind == Kind::kText && (!cell.text.empty() || cell.empty_text)) {
    return Literal{Json::Form::kString, arena.copy(without_guard(cell.text))};
  }
  if (field.kind == Kind::kChoice) {
    const std::string* option = find_option(field, is_csv ? without_guard(cell.text) : cell.text);
    if (option != nullptr) return Literal{Json::Form::kString, *option};
  }
  if (is_padded_zero(cell)) return Literal{Json::Form::kNumber, "0"};
  const std::string_view text = without_guard(trim_spaces(cell.text));
  if (text.empty() || is_blank_marker(cell)) {
    return literal_of(field.kind, field.initial.datum(), arena);
  }
  return read_spelled(*cell.column, text, arena);
}

Result<Literal> CellReader::read_spelled(const TableColumn& column, std::string_view text,
                                         Arena& arena) {
  const Kind kind = column.field->kind;
  if (is_numeric(kind)) {
    if (is_plain_integer(text)) return Literal{Json::Form::kNumber, arena.copy(text)};
    FRESHET_ASSIGN(const std::string number, conventions_.number(column, text));
    return Literal{Json::Form::kNumber, arena.copy(number)};
  }
  if (is_date_kind(kind)) {
    FRESHET_ASSIGN(const std::string date, conventions_.date(column, text));
    return Literal{Json::Form::kString, arena.copy(date)};
  }
  if (kind == Kind::kBoolean) return read_boolean(text);
  if (kind == Kind::kJson) {
    const Result<const Json*> json = json_.parse(text);
    if (!json.ok()) return json.error().at(quote(text) + " is not JSON");
    return literal_of(**json, arena);
  }
  return Literal{Json::Form::kString, text};  // no option of the choice, as to_datum will say
}

Result<SpelledId> read_key_cell(const InputCell* cell, Arena& arena) {
  SpelledId key;
  if (cell != nullptr && cell->json == nullptr) {
    key = read_id(cell->text, arena);
  } else if (cell != nullptr && cell->json->form != Json::Form::kNull) {
    FRESHET_ASSIGN(key.id, id_of_json(*cell->json));
  }
  if (key.id.empty()) return fail(ErrorKind::kUnfit, "the id is missing");
  FRESHET_TRY(check_id(key.id));
  return key;
}

Status read_link_cell(const InputCell& cell, Arena& arena, std::vector<std::string_view>& targets) {
  targets.clear();
  if (cell.json != nullptr) {
    FRESHET_TRY(read_json_targets(cell, arena, targets));
  } else {
    read_id_list(cell.text, arena, targets);
  }
  for (const std::string_view target : targets) FRESHET_TRY(check_id(target));
  if (targets.size() < 2) return {};

  // A list is a set: naming a target twice means no more than naming it once.
  std::ranges::sort(targets);
  targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
  if (targets.size() == 1 || cell.column->link->many) return {};
  return fail(ErrorKind::kUnfit, "this link takes one target, but the cell has {}: {} and {}{}",
              targets.size(), quote(targets[0]), quote(targets[1]),
              targets.size() > 2 ? " among them" : "");
}

}  // namespace freshet
