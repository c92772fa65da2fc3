#pragma once

#include <string>

#include "table/layout.h"
#include "table/options.h"
#include "table/source.h"

namespace freshet {

// The header is looked for in this many lines.
inline constexpr size_t kHeaderSearchLines = 100;

// How one file was saved.
struct TableDialect {
  std::string encoding;
  TableFormat format = TableFormat::kCsv;
  char delimiter = ',';
  size_t header_line = 1;
  bool titled = false;  // some text stands above the header
  bool padded = false;  // spaces follow delimiters, as in "id, title"
  // Whoever quotes a header may quote every cell, so then "" is only a blank.
  bool quoted_header = false;
};

// The header is the row, under any usual delimiter, that has the layout's keys and names the most
// of its columns.
Result<TableDialect> detect_dialect(ByteSource& source, const TableLayout& layout,
                                    const TableOptions& options);

}  // namespace freshet
