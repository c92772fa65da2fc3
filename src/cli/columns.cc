#include "cli/columns.h"

#include <algorithm>

#include "cli/terminal.h"

namespace freshet {

std::string in_columns(std::vector<TextRow> rows) {
  std::vector<size_t> widths(rows.front().size());
  for (TextRow& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = printable(row[i]);
      widths[i] = std::max(widths[i], row[i].size());
    }
  }
  std::string text;
  for (const TextRow& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) text += fmt::format("{:{}}  ", row[i], widths[i]);
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

}  // namespace freshet
