#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "model/action.h"
#include "table/cell_reader.h"
#include "table/footer.h"
#include "table/ledger.h"
#include "table/rows.h"

namespace freshet {

// Takes each batch, and how many rows it stands for.
using BatchSink = std::function<Status(Batch batch, size_t rows)>;

// One file, read in three passes: survey, check and emit. Tables that share a ledger must all
// finish one step before any starts the next.
class InputTable {
 public:
  // `number`, from 1, tells it from the other tables that share the ledger.
  InputTable(TableFile file, const TableOptions& options, uint32_t number, IdLedger& ledger);

  // Enters the ids in the ledger, and gathers evidence on how numbers and dates are written.
  Status survey();
  // Takes back as data any footer that a link points to.
  void settle_footers();
  Status check(TableReport& report);
  // For a table that passed its check.
  Status emit(const BatchSink& sink);

  const TableLayout& layout() const { return file_.layout; }
  // As counted by the check.
  size_t rows() const { return rows_; }

 private:
  class Checker;

  struct Footer {
    size_t line = 0;
    std::string id;  // may be empty
    bool in_doubt = false;
    size_t rows_below = 0;  // set when footers are settled
  };

  Status read_rows(TableReport& report, const RowVisitor& visit) const;
  // Null if the row is data.
  const Footer* footer_at(const InputRow& row) const;
  // The ids in a cell that has a link's targets, valid until the next call.
  Result<std::span<const std::string_view>> targets_of(const InputCell& cell);

  void survey_row(const InputRow& row);
  void enter_row(const InputRow& row, const SpelledId& node);
  void enter_node(std::string_view id);

  Status add_actions(const InputRow& row, Batch& batch);
  Status add_link_list(const InputCell& cell, Run fields, Batch& batch);

  TableFile file_;
  bool create_missing_;
  std::optional<size_t> footer_rows_;
  uint32_t number_;
  IdLedger& ledger_;
  CellReader cells_;
  FooterFinder footer_finder_;
  std::deque<Footer> footers_;  // in the order of their lines
  size_t rows_ = 0;
  Arena scratch_;  // lasts for one row
  std::vector<std::string_view> targets_;
};

}  // namespace freshet
