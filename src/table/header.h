#pragma once

#include <vector>

#include "table/rows.h"

namespace freshet {

// Gives columns to the names in a CSV header or the keys in JSON Lines, and reports the odd ones.
class HeaderMatcher {
 public:
  HeaderMatcher(const TableFile& file, TableReport& report) : file_(file), report_(report) {}

  // The column to read under this name, or null if it is to be skipped.
  const TableColumn* match(std::string_view name, size_t line);

  // Warns if there were unknown names and no known one but the keys.
  void finish();

 private:
  const TableFile& file_;
  TableReport& report_;
  bool any_unknown_ = false;
  bool any_known_ = false;
};

}  // namespace freshet
