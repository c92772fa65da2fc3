#pragma once

#include <csv.h>

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace freshet {

// Turns physical lines into records, one at a time.
class CsvParser {
 public:
  // In a padded file, the spaces around a cell that has no quotes are not part of it.
  CsvParser(char delimiter, bool padded);
  ~CsvParser();
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;

  // Takes the next line, and says whether it ends a record. An empty line is the end of the file,
  // which fails inside a quoted cell. After a failure, size() is the index of the cell at fault,
  // and the next line starts a new record.
  Result<bool> feed(std::string_view line);

  // The record that has just ended. A blank line has no cells.
  size_t size() const { return cells_.size(); }
  std::string_view cell(size_t index) const {
    return std::string_view(text_).substr(cells_[index].begin, cells_[index].size);
  }
  // Tells "" from nothing at all.
  bool is_quoted_empty(size_t index) const { return cells_[index].quoted_empty; }

 private:
  struct Extent {
    size_t begin;
    size_t size;
    bool quoted_empty;
  };

  static void on_cell(void* text, size_t size, void* self);
  static void on_record(int ending, void* self);

  size_t parse(std::string_view bytes);
  Status parse_leniently(std::string_view bytes);
  Error abandon(std::string message);

  csv_parser parser_{};
  std::string text_;
  std::vector<Extent> cells_;
  size_t record_bytes_ = 0;
  bool ended_ = true;
};

}  // namespace freshet
