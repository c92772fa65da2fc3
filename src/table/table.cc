#include "table/table.h"

#include <algorithm>

namespace freshet {
namespace {

// Large enough to share the cost of a request and a sync, small enough not to stall other clients.
constexpr size_t kRowsPerBatch = 25'000;
constexpr size_t kCellBytesPerBatch = 2 << 20;

template <typename T>
uint32_t end_of(const std::vector<T>& items) {
  return static_cast<uint32_t>(items.size());
}

}  // namespace

InputTable::InputTable(TableFile file, const TableOptions& options, uint32_t number,
                       IdLedger& ledger)
    : file_(std::move(file)),
      create_missing_(options.create_missing),
      footer_rows_(options.footer_rows),
      number_(number),
      ledger_(ledger),
      cells_(Conventions(file_.layout.columns.size(), options, file_.dialect.delimiter == ',')),
      footer_finder_(file_.layout.columns.size()) {}

Status InputTable::read_rows(TableReport& report, const RowVisitor& visit) const {
  return file_.dialect.format == TableFormat::kCsv ? read_csv_rows(file_, report, visit)
                                                   : read_jsonl_rows(file_, report, visit);
}

const InputTable::Footer* InputTable::footer_at(const InputRow& row) const {
  const auto found = std::ranges::lower_bound(footers_, row.line, {}, &Footer::line);
  return found != footers_.end() && found->line == row.line ? &*found : nullptr;
}

Result<std::span<const std::string_view>> InputTable::targets_of(const InputCell& cell) {
  if (cell.column->is_key()) {
    FRESHET_ASSIGN(const SpelledId target, read_key_cell(&cell, scratch_));
    targets_.assign(1, target.id);
  } else {
    FRESHET_TRY(read_link_cell(cell, scratch_, targets_));
  }
  return std::span<const std::string_view>(targets_);
}

// Faults are passed over here: the check meets them again, and reports all in the order of lines.
Status InputTable::survey() {
  TableReport unused;
  const Status status = read_rows(unused, [this](const InputRow& row) -> Status {
    survey_row(row);
    return {};
  });
  return status.ok() ? status : status.error().at(file_.name);
}

void InputTable::survey_row(const InputRow& row) {
  scratch_.clear();
  const Result<SpelledId> key = read_key_cell(row.cell_of(0), scratch_);
  enter_row(row, key.ok() ? *key : SpelledId{});
  for (const InputCell& cell : row.cells) {
    if (cell.column->field != nullptr) cells_.observe(cell, row.line);
    if (cell.column->link == nullptr) continue;
    if (const auto targets = targets_of(cell); targets.ok()) {
      for (const std::string_view target : *targets) ledger_.need(target, cell.column->link->to);
    }
  }
}

// A row that may be a footer is held back until later rows show that it is not.
void InputTable::enter_row(const InputRow& row, const SpelledId& node) {
  if (file_.dialect.format != TableFormat::kCsv) return enter_node(node.id);
  const RowVerdict verdict =
      footer_rows_ ? RowVerdict::kFooter : footer_finder_.observe(row, node.id, node.quoted);
  const bool is_record = verdict == RowVerdict::kRecord;
  if (!is_record)
    footers_.push_back({row.line, std::string(node.id), verdict == RowVerdict::kEither});
  const size_t held = is_record ? 0 : footer_rows_.value_or(footers_.size());
  for (; footers_.size() > held; footers_.pop_front()) enter_node(footers_.front().id);
  if (is_record) enter_node(node.id);
}

void InputTable::enter_node(std::string_view id) {
  if (id.empty()) return;
  if (layout().link != nullptr) {
    ledger_.need(id, layout().type);
  } else {
    ledger_.define(id, layout().type);
  }
}

void InputTable::settle_footers() {
  if (footer_rows_) return;
  size_t below = footers_.size();
  for (Footer& footer : footers_) footer.rows_below = --below;
  std::erase_if(footers_, [this](const Footer& footer) {
    const bool is_mentioned = ledger_.find(footer.id) != nullptr;
    if (is_mentioned) enter_node(footer.id);
    return is_mentioned;
  });
}

Status InputTable::emit(const BatchSink& sink) {
  Batch batch;
  size_t rows = 0;
  size_t bytes = 0;
  size_t all_rows = 0;
  const auto flush = [&] {
    bytes = 0;
    return sink(std::exchange(batch, {}), std::exchange(rows, 0));
  };
  const Error changed = fail(ErrorKind::kConflict, "{} changed after it was checked", file_.name);

  TableReport report;
  FRESHET_TRY(read_rows(report, [&](const InputRow& row) -> Status {
    if (footer_at(row) != nullptr) return {};
    if (!add_actions(row, batch).ok()) return changed;
    ++all_rows;
    for (const InputCell& cell : row.cells) bytes += cell.column->name.size() + cell.text.size();
    const bool is_full =
        ++rows == kRowsPerBatch || bytes + batch.targets.size() > kCellBytesPerBatch;
    return is_full ? flush() : Status();
  }));
  if (!report.status().ok() || all_rows != rows_) return changed;
  return rows != 0 ? flush() : Status();
}

Status InputTable::add_actions(const InputRow& row, Batch& batch) {
  scratch_.clear();
  FRESHET_ASSIGN(const SpelledId key, read_key_cell(row.cell_of(0), scratch_));
  Action action{.node = batch.arena.copy(key.id), .type = layout().type_name()};

  Run fields{end_of(batch.assignments)};
  for (const InputCell& cell : row.cells) {
    if (cell.column->field == nullptr) continue;
    FRESHET_ASSIGN(const Literal value, cells_.read(cell, batch.arena));
    batch.assignments.push_back({cell.column->name, value});
  }
  fields.end = end_of(batch.assignments);

  const bool of_links = layout().link != nullptr;
  if (of_links && create_missing_) batch.actions.push_back(action);
  action.verb = of_links ? Verb::kLink : Verb::kPut;
  action.fields = of_links ? Run{} : fields;
  action.links.begin = end_of(batch.links);
  for (const InputCell& cell : row.cells) {
    if (cell.column->link != nullptr)
      FRESHET_TRY(add_link_list(cell, of_links ? fields : Run{}, batch));
  }
  action.links.end = end_of(batch.links);
  batch.actions.push_back(action);
  return {};
}

Status InputTable::add_link_list(const InputCell& cell, Run fields, Batch& batch) {
  FRESHET_ASSIGN(const auto targets, targets_of(cell));
  const uint32_t begin = end_of(batch.targets);
  // The check has vouched for each target, so one that is still unknown has a later row.
  for (const std::string_view target : targets) {
    batch.targets.push_back(
        {.to = batch.arena.copy(target), .fields = fields, .create_missing = true});
  }
  batch.links.push_back({cell.column->link->name, {begin, end_of(batch.targets)}});
  return {};
}

}  // namespace freshet
