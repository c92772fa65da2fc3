#include <algorithm>

#include "base/text.h"
#include "table/csv_parser.h"
#include "table/header.h"
#include "table/line_reader.h"
#include "table/rows.h"
#include "table/spelling.h"

namespace freshet {
namespace {

class CsvRows {
 public:
  CsvRows(const TableFile& file, LineReader lines, TableReport& report)
      : file_(file),
        lines_(std::move(lines)),
        report_(report),
        parser_(file.dialect.delimiter, file.dialect.padded) {}

  Status read(const RowVisitor& visit) {
    for (size_t line = 1; line < file_.dialect.header_line; ++line) FRESHET_TRY(lines_.next());
    FRESHET_ASSIGN(Outcome outcome, read_record());
    if (outcome != Outcome::kRecord || !read_header()) return {};

    bool after_blank = false;
    while (true) {
      FRESHET_ASSIGN(outcome, read_record());
      if (outcome == Outcome::kEnd) return {};
      if (outcome == Outcome::kFault) continue;
      measure(after_blank);
      after_blank = row_.shape.filled == 0;
      if (after_blank || is_comment() || repeats_header()) continue;
      gather_cells();
      // Its cells may have slipped, but its id still counts, or each link to it would be a problem.
      if (!fits_header()) {
        std::erase_if(row_.cells, [](const InputCell& cell) { return !cell.column->is_key(); });
      }
      FRESHET_TRY(visit(row_));
    }
  }

 private:
  enum class Outcome : uint8_t { kRecord, kFault, kEnd };

  struct Heading {
    std::string name;
    const TableColumn* column = nullptr;  // null if it is skipped
    std::vector<size_t> repeats;          // the positions of later columns for the same link
    std::string merged;                   // the current row's targets from all of them
  };

  TablePlace place(size_t index) const {
    return {file_.name, row_.line,
            index < headings_.size() ? headings_[index].name : std::string_view()};
  }
  TablePlace row_place() const { return {file_.name, row_.line}; }
  bool is_blank(size_t index) const { return trim_spaces(parser_.cell(index)).empty(); }

  Result<Outcome> read_record() {
    constexpr std::string_view kDosEndOfFile = "\x1a";
    row_.line = lines_.line() + 1;
    while (true) {
      FRESHET_ASSIGN(std::string_view line, lines_.next());
      if (line == kDosEndOfFile) line = {};
      const Result<bool> ended = parser_.feed(line);
      if (!ended.ok()) {
        report_.problem(place(parser_.size()), ended.error().message);
        return Outcome::kFault;
      }
      if (*ended) return line.empty() ? Outcome::kEnd : Outcome::kRecord;
    }
  }

  // Says whether the rows can be read under it.
  bool read_header() {
    HeaderMatcher matcher(file_, report_);
    std::vector<size_t> position(file_.layout.columns.size());  // from 1
    bool usable = true;
    for (size_t i = 0; i < parser_.size(); ++i) {
      Heading& heading = headings_.emplace_back(Heading{std::string(trim_spaces(parser_.cell(i)))});
      if (heading.name.empty()) continue;
      if (named_width_ == 0) margin_ = i;
      named_width_ = i + 1;
      heading.column = matcher.match(heading.name, row_.line);
      if (heading.column == nullptr) continue;
      if (heading.column->index == 0) key_position_ = i;
      size_t& other = position[heading.column->index];
      if (other == 0) {
        other = i + 1;
      } else if (heading.column->role == TableColumn::Role::kLink && heading.column->link->many) {
        headings_[other - 1].repeats.push_back(i);
        heading.column = nullptr;
      } else {
        report_.problem(place(i), fmt::format("columns {} and {} are both {}; remove one", other,
                                              i + 1, quote(heading.column->name)));
        usable = false;
      }
    }
    matcher.finish();
    return usable;
  }

  void measure(bool after_blank) {
    RowShape& shape = row_.shape;
    shape = {.is_short = parser_.size() < named_width_, .after_blank = after_blank};
    for (size_t i = 0; i < parser_.size(); ++i) {
      if (is_blank(i) || shape.filled++ != 0) continue;
      shape.first_text = trim_spaces(parser_.cell(i));
      shape.starts_at_margin = i <= margin_;
    }
  }

  bool is_comment() {
    const bool has_data = !row_.shape.is_short && row_.shape.filled > 1;
    if (has_data || !parser_.cell(0).starts_with("# ")) return false;
    if (report_.is_first(row_place(), "comment")) {
      report_.warn(row_place(), "skipped as a comment, as are later rows like it");
    }
    return true;
  }

  bool repeats_header() const {
    if (row_.shape.is_short ||
        trim_spaces(parser_.cell(key_position_)).size() != headings_[key_position_].name.size()) {
      return false;
    }
    for (size_t i = 0; i < named_width_; ++i) {
      if (name_key(parser_.cell(i)) != name_key(headings_[i].name)) return false;
    }
    return true;
  }

  bool fits_header() {
    const size_t size = parser_.size();
    for (size_t i = 0; i < size; ++i) {
      if ((i < headings_.size() && !headings_[i].name.empty()) || is_blank(i)) continue;
      if (i >= named_width_) {
        report_.problem(row_place(),
                        fmt::format("column {} holds {}, but the header ends at column {}; a cell "
                                    "with {} in it needs double quotes",
                                    i + 1, quote(parser_.cell(i)), named_width_,
                                    quote({&file_.dialect.delimiter, 1})));
        return false;
      }
      if (report_.is_first(row_place(), "unnamed " + std::to_string(i))) {
        report_.warn(row_place(), fmt::format("column {} is skipped, since it has no name", i + 1));
      }
    }
    if (first_width_ == 0) first_width_ = size;
    const bool is_long = size > std::max(first_width_, headings_.size());
    if ((is_long || row_.shape.is_short) && report_.is_first(row_place(), "ragged")) {
      report_.warn(row_place(), fmt::format("the header has {} cells and this row {}; the "
                                            "difference is read as blanks, here and below",
                                            named_width_, size));
    }
    return true;
  }

  void gather_cells() {
    row_.cells.clear();
    for (size_t i = 0; i < named_width_; ++i) {
      if (headings_[i].column == nullptr) continue;
      InputCell& cell = row_.cells.emplace_back(InputCell{headings_[i].column});
      if (i >= parser_.size()) continue;
      cell.text = parser_.cell(i);
      cell.empty_text = parser_.is_quoted_empty(i) && !file_.dialect.quoted_header;
      if (!headings_[i].repeats.empty()) cell.text = merge_targets(i);
    }
  }

  // The list starts with a bar, so that its first id does not lose a second apostrophe.
  std::string_view merge_targets(size_t first) {
    std::string& merged = headings_[first].merged;
    merged.clear();
    const auto append = [&](size_t i) {
      if (i < parser_.size()) (merged += '|') += without_guard(trim_spaces(parser_.cell(i)));
    };
    append(first);
    for (const size_t i : headings_[first].repeats) append(i);
    return merged;
  }

  const TableFile& file_;
  LineReader lines_;
  TableReport& report_;
  CsvParser parser_;
  std::vector<Heading> headings_;
  size_t margin_ = 0;       // the position of the first named column
  size_t named_width_ = 0;  // one past that of the last
  size_t key_position_ = 0;
  size_t first_width_ = 0;  // cells in the first row of data
  InputRow row_;
};

}  // namespace

Status read_csv_rows(const TableFile& file, TableReport& report, const RowVisitor& visit) {
  FRESHET_ASSIGN(LineReader lines, LineReader::open(*file.source, file.dialect.encoding));
  return CsvRows(file, std::move(lines), report).read(visit);
}

}  // namespace freshet
