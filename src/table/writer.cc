#include "table/writer.h"

#include "base/json_writer.h"
#include "table/footer.h"
#include "table/spelling.h"

namespace freshet {
namespace {

// Quotes any delimiter that a spreadsheet might split at, lest the rest start a formula.
void append_text_cell(std::string& out, std::string_view text) {
  const std::string cell = (needs_guard(text) ? "'" : "") + std::string(text);
  const bool is_bare = !cell.empty() && cell.find_first_of(",;\t\"\r\n") == std::string::npos &&
                       trim_spaces(cell).size() == cell.size();
  if (is_bare) {
    out += cell;
  } else {
    append_in_quotes(out, cell);
  }
}

void append_spelled_id(std::string& cell, std::string_view id, bool must_quote) {
  if (must_quote || needs_id_quotes(id)) {
    append_in_quotes(cell, id);
  } else {
    cell += id;
  }
}

bool has_only_an_id(const OutputRow& row, const TableLayout& layout) {
  for (size_t i = 0; i < row.fields.size(); ++i) {
    const bool is_blank = layout.columns[row.keys.size() + i].field->kind != Kind::kJson &&
                          trim_spaces(row.fields[i].text).empty();
    if (row.fields[i].form != Json::Form::kNull && !is_blank) return false;
  }
  for (const auto& targets : row.links) {
    if (!targets.empty()) return false;
  }
  return row.keys.size() == 1;
}

// Whether a reader could take this row for a footer, a comment or the header again.
bool looks_like_no_data(const OutputRow& row, const TableLayout& layout) {
  const std::string_view id = row.keys[0];
  if (is_total_label(id) || id == kCodeFence || id.starts_with("# ") ||
      ascii_lower(id) == layout.columns[0].name)
    return true;
  return id.find(' ') != std::string_view::npos && has_only_an_id(row, layout);
}

}  // namespace

void TableWriter::append_header(std::string& out) const {
  if (format_ != TableFormat::kCsv) return;
  for (const TableColumn& column : layout_.columns) {
    if (column.role == TableColumn::Role::kReverse) continue;
    if (column.index != 0) out += ',';
    out += column.name;
  }
  out += '\n';
}

void TableWriter::append_row(std::string& out, const OutputRow& row) {
  if (format_ == TableFormat::kCsv) {
    append_csv_row(out, row);
  } else {
    append_jsonl_row(out, row);
  }
  out += '\n';
}

void TableWriter::append_csv_row(std::string& out, const OutputRow& row) {
  const TableColumn* column = layout_.columns.data();
  for (const std::string_view key : row.keys) {
    const bool is_first = (column++)->index == 0;
    if (!is_first) out += ',';
    std::string cell;
    append_spelled_id(cell, key, is_first && looks_like_no_data(row, layout_));
    append_text_cell(out, cell);
  }
  for (const Literal& value : row.fields) append_csv_field(out += ',', *column++, value);
  for (const auto& targets : row.links) {
    out += ',';
    std::string cell;
    for (const std::string_view target : targets) {
      if (!cell.empty()) cell += '|';
      append_spelled_id(cell, target, target.find('|') != std::string_view::npos);
    }
    if (!cell.empty()) append_text_cell(out, cell);
  }
}

void TableWriter::append_csv_field(std::string& out, const TableColumn& column,
                                   const Literal& value) {
  const Field& field = *column.field;
  if (value.form == Json::Form::kNull) {
    if (field.entered() && field.initial.datum().ok()) ++lost_nulls_;
  } else if (field.kind == Kind::kJson) {
    std::string json;
    append_json(json, value);
    append_text_cell(out, json);
  } else if (holds_text(field.kind)) {
    append_text_cell(out, value.text);
  } else {
    out += value.text;
  }
}

void TableWriter::append_jsonl_row(std::string& out, const OutputRow& row) const {
  const TableColumn* column = layout_.columns.data();
  JsonWriter json(out);
  json.begin_object();
  for (const std::string_view key : row.keys) json.key((column++)->name).string(key);
  for (const Literal& value : row.fields) append_json(json.key((column++)->name).value(), value);
  for (const auto& targets : row.links) {
    const bool many = column->link->many;
    json.key((column++)->name);
    if (many) json.begin_array();
    for (const std::string_view target : targets) json.string(target);
    if (many) {
      json.end_array();
    } else if (targets.empty()) {
      json.null();
    }
  }
  json.end_object();
}

}  // namespace freshet
