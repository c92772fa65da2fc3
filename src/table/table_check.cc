#include <boost/unordered/unordered_flat_map.hpp>

#include "base/text.h"
#include "table/table.h"

namespace freshet {

class InputTable::Checker {
 public:
  Checker(InputTable& table, TableReport& report)
      : table_(table), layout_(table.layout()), report_(report) {}

  void check(const InputRow& row) {
    line_ = row.line;
    table_.scratch_.clear();
    if (const Footer* footer = table_.footer_at(row)) return report_footer(row, *footer);
    ++table_.rows_;
    const Result<SpelledId> key = read_key_cell(row.cell_of(0), table_.scratch_);
    note(layout_.columns[0], key.ok() ? check_node(row, *key) : key.error());
    for (const InputCell& cell : row.cells) {
      if (cell.column->field != nullptr) note(*cell.column, check_field(cell));
      if (cell.column->link != nullptr) check_targets(cell);
    }
    if (layout_.link != nullptr && key.ok()) note(layout_.columns[1], claim_link(row, key->id));
  }

 private:
  TablePlace place(std::string_view column = {}) const {
    return {table_.file_.name, line_, column};
  }

  void note(const TableColumn& column, const Status& status) {
    if (!status.ok()) report_.problem(place(column.name), status.error().message);
  }

  void report_footer(const InputRow& row, const Footer& footer) {
    const std::string text = quote(row.shape.first_text);
    if (footer.in_doubt) {
      report_.problem(place(),
                      fmt::format("{} is ambiguous: it may be a record or a footer; give "
                                  "--footer-rows {} to skip it or --footer-rows {} to keep it",
                                  text, footer.rows_below + 1, footer.rows_below));
    } else {
      report_.warn(place(),
                   fmt::format("skipped as a footer: {}; --footer-rows 0 keeps every row", text));
    }
  }

  std::string_view name_of_type(TypeId type) const { return layout_.model->types[type].name; }

  std::string advice_on_missing(std::string_view id) {
    // Tools such as pandas write a column of whole numbers like this once it has a blank.
    if (id.ends_with(".0")) {
      id.remove_suffix(2);
      if (table_.ledger_.find(id) != nullptr) return "did you mean " + quote(id) + "?";
    }
    return "add a row for it, or give --create-missing to make it empty";
  }

  // The ledger's entry for a node that must be of this type.
  Result<IdLedger::Entry*> node_of_type(std::string_view id, TypeId type) {
    IdLedger::Entry* entry = table_.ledger_.find(id);
    if (entry == nullptr) return fail(ErrorKind::kConflict, "the file changed while it was read");
    if (entry->origin == IdLedger::Origin::kMissing && !table_.create_missing_) {
      return fail(ErrorKind::kUnknown, "there is no {} with the id {}; {}", name_of_type(type),
                  quote(id), advice_on_missing(id));
    }
    if (entry->type == type) return entry;
    const bool exists = entry->origin == IdLedger::Origin::kExisting;
    return fail(ErrorKind::kConflict, "{} has the type {} {}, but here it must have the type {}",
                quote(id), name_of_type(entry->type), exists ? "on the server" : "elsewhere",
                name_of_type(type));
  }

  Status check_node(const InputRow& row, const SpelledId& key) {
    const bool is_bare_csv = row.cell_of(0)->json == nullptr && !key.quoted;
    if (layout_.link == nullptr && is_bare_csv && is_total_label(key.id)) {
      report_.warn(place(),
                   quote(key.id) + " is read as a node; remove the row if it only adds up others");
    }
    if (is_bare_csv && key.id.starts_with("# ") && report_.is_first(place(), "hash")) {
      report_.warn(place(), quote(key.id) +
                                " is read as an id, not as a comment, since its row "
                                "has other cells; so are later rows like it");
    }
    if (table_.ledger_.is_in_order()) return {};

    FRESHET_ASSIGN(IdLedger::Entry * entry, node_of_type(key.id, layout_.type));
    if (layout_.link != nullptr) return {};
    if (entry->claiming_table == table_.number_) {
      return fail(ErrorKind::kConflict, "duplicate id {}: line {} has it too", quote(key.id),
                  entry->claiming_line);
    }
    entry->claiming_table = table_.number_;
    entry->claiming_line = line_;
    return {};
  }

  Status check_field(const InputCell& cell) {
    const TablePlace here = place(cell.column->name);
    if (CellReader::is_blank_marker(cell) && report_.is_first(here, "marker")) {
      report_.warn(here, fmt::format("{} is read as a blank, here and below", quote(cell.text)));
    }
    FRESHET_TRY(table_.cells_.read(cell, table_.scratch_));
    return {};
  }

  void check_targets(const InputCell& cell) {
    const auto targets = table_.targets_of(cell);
    if (!targets.ok()) return note(*cell.column, targets.error());
    if (table_.ledger_.is_in_order()) return;
    for (const std::string_view target : *targets) {
      const auto entry = node_of_type(target, cell.column->link->to);
      if (!entry.ok()) note(*cell.column, entry.error());
    }
  }

  // In a table of links, each pair comes once, and so does each `from` of a single link.
  Status claim_link(const InputRow& row, std::string_view from) {
    const InputCell* cell = row.cell_of(1);
    const Result<SpelledId> to = read_key_cell(cell, table_.scratch_);
    if (!to.ok()) return cell == nullptr ? to.error() : Status();  // else check_targets said it

    const bool many = layout_.link->many;
    const Ends ends{table_.ledger_.find(from), many ? table_.ledger_.find(to->id) : nullptr};
    const auto [claim, is_new] = link_lines_.emplace(ends, line_);
    if (is_new) return {};
    if (many) {
      return fail(ErrorKind::kConflict, "duplicate link from {} to {}: line {} has it too",
                  quote(from), quote(to->id), claim->second);
    }
    return fail(ErrorKind::kConflict, "this link takes one target, and line {} gives {} one too",
                claim->second, quote(from));
  }

  // The ledger gains no entries during the check, so they stay in place.
  using Ends = std::pair<const IdLedger::Entry*, const IdLedger::Entry*>;

  InputTable& table_;
  const TableLayout& layout_;
  TableReport& report_;
  size_t line_ = 0;
  boost::unordered_flat_map<Ends, size_t> link_lines_;
};

Status InputTable::check(TableReport& report) {
  Checker checker(*this, report);
  const Status status = read_rows(report, [&](const InputRow& row) -> Status {
    checker.check(row);
    return {};
  });
  if (!status.ok()) return status.error().at(file_.name);
  if (rows_ == 0 && report.status().ok()) report.warn({file_.name}, "no rows were read");
  return {};
}

}  // namespace freshet
