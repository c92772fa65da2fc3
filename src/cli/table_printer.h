#pragma once

#include <map>
#include <string>

#include "table/writer.h"

namespace freshet {

// Prints a table to standard output, and warns of what its rows cannot show.
class TablePrinter {
 public:
  // The layout must outlive the printer.
  TablePrinter(const TableLayout& layout, TableFormat format);

  Status add(const OutputRow& row);
  void note_error(std::string_view id, std::string_view field, std::string_view message);
  Status finish();

 private:
  struct FieldErrors {
    size_t count = 0;
    std::string first;
  };

  TableWriter writer_;
  std::string text_;  // not yet printed
  std::map<std::string, FieldErrors> errors_;
};

}  // namespace freshet
