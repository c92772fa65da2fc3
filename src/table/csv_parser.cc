#include "table/csv_parser.h"

#include "table/line_reader.h"

namespace freshet {
namespace {

// Without strictness, a quote that is never closed silently swallows the rows after it.
constexpr unsigned char kLenientCsv = CSV_REPALL_NL | CSV_EMPTY_IS_NULL;
constexpr unsigned char kStrictCsv = kLenientCsv | CSV_STRICT;

}  // namespace

CsvParser::CsvParser(char delimiter, bool padded) {
  FRESHET_CHECK(csv_init(&parser_, kStrictCsv) == 0);
  csv_set_delim(&parser_, static_cast<unsigned char>(delimiter));
  // The buffer grows by this much at a time; the default makes a long cell quadratic.
  csv_set_blk_size(&parser_, 64 << 10);
  if (!padded) csv_set_space_func(&parser_, [](unsigned char) { return 0; });
}

CsvParser::~CsvParser() { csv_free(&parser_); }

Result<bool> CsvParser::feed(std::string_view line) {
  if (ended_) {
    text_.clear();
    cells_.clear();
    record_bytes_ = 0;
  }
  if (line.empty()) {
    if (ended_) return true;
    return abandon("the quote that opens this cell is never closed");
  }
  ended_ = false;
  record_bytes_ += line.size();
  if (record_bytes_ > kMaxRowBytes + 2) {
    return abandon(fmt::format("the row is longer than the limit of {} MiB; is a quote not closed?",
                               kMaxRowBytes >> 20));
  }

  const size_t ending = line.find_last_not_of("\r\n") + 1;
  FRESHET_TRY(parse_leniently(line.substr(0, ending)));
  // libcsv takes CRLF for two endings, so its LF is passed on only inside a cell.
  parse(ending < line.size() ? line.substr(ending, 1) : "\n");
  if (!ended_ && ending + 1 < line.size()) parse("\n");
  return ended_;
}

size_t CsvParser::parse(std::string_view bytes) {
  return csv_parse(&parser_, bytes.data(), bytes.size(), on_cell, on_record, this);
}

// Lets through the two breaches of the format that have only one meaning: a quote inside a bare
// cell (5" pipe), and spaces after a closing quote.
Status CsvParser::parse_leniently(std::string_view bytes) {
  while (true) {
    bytes.remove_prefix(parse(bytes));
    if (bytes.empty()) return {};
    if (csv_error(&parser_) != CSV_EPARSE) return abandon(csv_strerror(csv_error(&parser_)));
    if (parser_.quoted == 0) {
      csv_set_opts(&parser_, kLenientCsv);
      bytes.remove_prefix(parse(bytes.substr(0, 1)));
      csv_set_opts(&parser_, kStrictCsv);
      continue;
    }
    const size_t next = bytes.find_first_not_of(' ');
    if (next == std::string_view::npos) return {};
    if (bytes[next] != static_cast<char>(csv_get_delim(&parser_))) {
      return abandon(
          "the quote that opens this cell is not closed at the cell's end; write a "
          "quote inside it as \"\"");
    }
    bytes.remove_prefix(next);
  }
}

Error CsvParser::abandon(std::string message) {
  csv_fini(&parser_, nullptr, nullptr, nullptr);
  ended_ = true;
  return {ErrorKind::kMalformed, std::move(message)};
}

void CsvParser::on_cell(void* text, size_t size, void* self) {
  auto& parser = *static_cast<CsvParser*>(self);
  parser.cells_.push_back({parser.text_.size(), size, text != nullptr && size == 0});
  if (size != 0) parser.text_.append(static_cast<const char*>(text), size);
}

void CsvParser::on_record(int /*ending*/, void* self) {
  static_cast<CsvParser*>(self)->ended_ = true;
}

}  // namespace freshet
