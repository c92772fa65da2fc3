#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/literal.h"
#include "table/layout.h"
#include "table/options.h"

namespace freshet {

// A row's values, in the order of the layout's columns.
struct OutputRow {
  std::vector<std::string_view> keys;
  std::vector<Literal> fields;
  std::vector<std::vector<std::string_view>> links;  // the own ones
};

// Writes rows that read back as the same data, and that a spreadsheet will not run as formulas.
class TableWriter {
 public:
  // The layout must outlive the writer.
  TableWriter(const TableLayout& layout, TableFormat format) : layout_(layout), format_(format) {}

  void append_header(std::string& out) const;
  void append_row(std::string& out, const OutputRow& row);

  // Nulls written to CSV in fields that have a default. As blanks, they read back as that default.
  size_t lost_nulls() const { return lost_nulls_; }

 private:
  void append_csv_row(std::string& out, const OutputRow& row);
  void append_csv_field(std::string& out, const TableColumn& column, const Literal& value);
  void append_jsonl_row(std::string& out, const OutputRow& row) const;

  const TableLayout& layout_;
  TableFormat format_;
  size_t lost_nulls_ = 0;
};

}  // namespace freshet
