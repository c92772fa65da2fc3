#pragma once

#include <memory>
#include <string>
#include <vector>

#include "table/table.h"

namespace freshet {

// Turns tables into batches, but only once all of them have been checked. Links may point forward,
// form cycles and cross the files in any order.
class TableLoader {
 public:
  TableLoader(ModelPtr model, TableOptions options)
      : model_(std::move(model)), options_(std::move(options)) {}
  TableLoader(const TableLoader&) = delete;
  TableLoader& operator=(const TableLoader&) = delete;

  // `table` is TYPE or TYPE.LINK; `name` is the file's, for messages.
  Status add(std::string_view table, std::string name, std::unique_ptr<ByteSource> source);

  // Call it once. A failure names the first bad rows, a line each.
  Status check(const ExistingNodes& existing);

  // After a check that passed. The batches borrow names from the model.
  Status emit(const BatchSink& sink);

  std::vector<std::string> warnings() const { return report_.warnings(); }
  size_t rows() const;

 private:
  ModelPtr model_;
  TableOptions options_;
  IdLedger ledger_;
  TableReport report_;
  std::vector<std::unique_ptr<InputTable>> tables_;
};

}  // namespace freshet
