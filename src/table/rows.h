#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/json.h"
#include "table/dialect.h"
#include "table/report.h"

namespace freshet {

struct InputCell {
  const TableColumn* column = nullptr;
  std::string_view text;       // of JSON, as in Json
  const Json* json = nullptr;  // set in JSON Lines
  bool empty_text = false;     // CSV's "", where that is not just a blank
};

// How a CSV row sits in its file, which is what tells a footer from data.
struct RowShape {
  size_t filled = 0;              // cells that are not blank
  std::string_view first_text;    // of the first such cell
  bool starts_at_margin = false;  // that cell is in the first named column
  bool is_short = false;          // it has fewer cells than the header
  bool after_blank = false;       // a blank row stands above it
};

// Valid until the next row is read.
struct InputRow {
  size_t line = 0;               // where it starts
  std::vector<InputCell> cells;  // of the key, entered and own link columns that it has
  RowShape shape;

  // The cell of the layout's column with this index, or null.
  const InputCell* cell_of(size_t index) const {
    for (const InputCell& cell : cells) {
      if (cell.column->index == index) return &cell;
    }
    return nullptr;
  }
};

// A file, and all that is needed to split it into rows.
struct TableFile {
  std::string name;  // for messages
  std::unique_ptr<ByteSource> source;
  TableLayout layout;
  TableDialect dialect;
};

using RowVisitor = std::function<Status(const InputRow&)>;

// Visits the rows from the start of the file, until the visitor fails. Blank rows and repeated
// headers are left out, and so are rows that cannot be split. Faults go to `report`.
Status read_csv_rows(const TableFile& file, TableReport& report, const RowVisitor& visit);
Status read_jsonl_rows(const TableFile& file, TableReport& report, const RowVisitor& visit);

}  // namespace freshet
