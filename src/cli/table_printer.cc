#include "cli/table_printer.h"

#include "base/text.h"
#include "cli/terminal.h"

namespace freshet {

TablePrinter::TablePrinter(const TableLayout& layout, TableFormat format)
    : writer_(layout, format) {
  writer_.append_header(text_);
}

Status TablePrinter::add(const OutputRow& row) {
  constexpr size_t kPrintAfterBytes = 64 << 10;
  writer_.append_row(text_, row);
  return text_.size() < kPrintAfterBytes ? Status() : print(std::exchange(text_, ""));
}

void TablePrinter::note_error(std::string_view id, std::string_view field,
                              std::string_view message) {
  FieldErrors& errors = errors_[std::string(field)];
  if (errors.count++ == 0) errors.first = fmt::format("{}: {}", quote(id), message);
}

Status TablePrinter::finish() {
  FRESHET_TRY(print(text_));
  for (const auto& [field, errors] : errors_) {
    print_warning(fmt::format("{} is in error, and so left empty, in {}; the first is {}",
                              quote(field), counted(errors.count, "row"), errors.first));
  }
  if (writer_.lost_nulls() != 0) {
    print_warning(
        fmt::format("{} in fields that have a default would be imported as that default; "
                    "--format jsonl keeps them",
                    counted(writer_.lost_nulls(), "null")));
  }
  return {};
}

}  // namespace freshet
