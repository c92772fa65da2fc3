#include "table/dialect.h"

#include <algorithm>
#include <span>
#include <tuple>

#include "base/text.h"
#include "table/csv_parser.h"
#include "table/encoding.h"
#include "table/line_reader.h"
#include "table/spelling.h"

namespace freshet {
namespace {

struct HeaderCandidate {
  size_t line = 0;
  char delimiter = ',';
  bool has_keys = false;
  size_t known = 0;  // columns that it names
  std::vector<std::string> cells;

  bool beats(const HeaderCandidate& other) const {
    if (has_keys && other.has_keys && known == other.known && line != other.line) {
      return line < other.line;
    }
    return std::tuple(has_keys, known, cells.size()) >
           std::tuple(other.has_keys, other.known, other.cells.size());
  }
};

// The lines among which the header is looked for, the first of them being line `first`.
Result<std::vector<std::string>> read_sample(ByteSource& source, const std::string& encoding,
                                             size_t first) {
  constexpr size_t kMostSampleBytes = 1 << 20;
  FRESHET_ASSIGN(LineReader lines, LineReader::open(source, encoding));
  std::vector<std::string> sample;
  for (size_t bytes = 0; sample.size() < kHeaderSearchLines && bytes < kMostSampleBytes;) {
    FRESHET_ASSIGN(const std::string_view line, lines.next());
    if (line.empty()) break;
    if (lines.line() < first) continue;
    bytes += sample.emplace_back(line).size();
  }
  return sample;
}

// Reads the record that starts at the first of `lines`, without regard to what stands above it,
// since a title need not be CSV.
HeaderCandidate read_candidate(std::span<const std::string> lines, char delimiter,
                               const TableLayout& layout) {
  constexpr size_t kMostColumns = 16'384;  // as in a spreadsheet
  CsvParser parser(delimiter, true);
  for (const std::string& line : lines) {
    if (const Result<bool> ended = parser.feed(line); !ended.ok() || *ended) break;
  }
  HeaderCandidate candidate{.delimiter = delimiter};
  std::vector<bool> named(layout.columns.size());
  for (size_t i = 0; i < std::min(parser.size(), kMostColumns); ++i) {
    if (trim_spaces(parser.cell(i)).empty()) continue;
    candidate.cells.emplace_back(parser.cell(i));
    if (const TableColumn* column = layout.find(parser.cell(i))) named[column->index] = true;
  }
  candidate.known = static_cast<size_t>(std::count(named.begin(), named.end(), true));
  candidate.has_keys = named[0] && named[layout.key_count() - 1];
  return candidate;
}

// The delimiter in a line such as "sep=;", which Excel reads and some programs write for it.
std::optional<char> declared_delimiter(std::string_view line) {
  eat(line, "\"");
  if (line.size() < 5 || ascii_lower(line.substr(0, 4)) != "sep=") return std::nullopt;
  return line[4];
}

Error no_header(const HeaderCandidate& best, const TableLayout& layout) {
  constexpr size_t kMostShown = 8;
  std::string cells;
  for (size_t i = 0; i < std::min(best.cells.size(), kMostShown); ++i) {
    cells += (i == 0 ? "" : ", ") + quote(best.cells[i]);
  }
  return fail(ErrorKind::kMalformed,
              "line {}: a table of {} needs a header with {}, but this row has {}{}; rename a "
              "column, or if the header was missed, give --header-row or --delimiter",
              best.line, layout.name,
              layout.link != nullptr ? "the columns 'from' and 'to'" : "the column 'id'",
              cells.empty() ? "nothing" : cells, best.cells.size() > kMostShown ? " and more" : "");
}

Result<HeaderCandidate> find_header(std::span<const std::string> sample, const TableLayout& layout,
                                    const TableOptions& options) {
  std::optional<char> given = options.delimiter;
  if (!given) given = declared_delimiter(sample.front());
  const std::string delimiters = given ? std::string(1, *given) : ",;\t|";

  HeaderCandidate best{.line = options.header_line.value_or(1)};
  for (size_t at = 0; at < (options.header_line ? 1 : sample.size()); ++at) {
    for (const char delimiter : delimiters) {
      HeaderCandidate candidate = read_candidate(sample.subspan(at), delimiter, layout);
      candidate.line = options.header_line.value_or(1) + at;
      if (candidate.beats(best)) best = std::move(candidate);
    }
  }
  if (!best.has_keys) return no_header(best, layout);
  return best;
}

bool is_padded(std::string_view header, char delimiter) {
  const size_t first = header.find(delimiter);
  if (first == std::string_view::npos) return false;
  // One stray space in a header says nothing about the rows.
  for (size_t at = first; at != std::string_view::npos; at = header.find(delimiter, at + 1)) {
    const std::string_view after = header.substr(at + 1);
    if (!after.starts_with(' ') && !trim_spaces(after).empty()) return false;
  }
  return true;
}

}  // namespace

Result<TableDialect> detect_dialect(ByteSource& source, const TableLayout& layout,
                                    const TableOptions& options) {
  TableDialect dialect;
  FRESHET_ASSIGN(dialect.encoding, choose_encoding(source, options.encoding));
  const size_t first_line = options.header_line.value_or(1);
  FRESHET_ASSIGN(const auto sample, read_sample(source, dialect.encoding, first_line));
  if (sample.empty() && options.header_line) {
    return fail(ErrorKind::kMalformed, "the file ends before --header-row {}", first_line);
  }

  const auto has_text = [](const std::string& line) { return !trim_spaces(line).empty(); };
  const auto first = std::ranges::find_if(sample, has_text);
  // No lines at all is how JSON Lines spells a table with no rows.
  if (first == sample.end() || trim_spaces(*first).starts_with('{')) {
    dialect.format = TableFormat::kJsonLines;
    return dialect;
  }
  if (const std::string start = name_key(*first); start == "[" || start.starts_with("[{")) {
    return fail(ErrorKind::kMalformed,
                "the file is a JSON array, but JSON Lines has one object on each line; "
                "`jq -c '.[]'` converts it");
  }

  FRESHET_ASSIGN(const HeaderCandidate header, find_header(sample, layout, options));
  const auto line = sample.begin() + static_cast<ptrdiff_t>(header.line - first_line);
  dialect.delimiter = header.delimiter;
  dialect.header_line = header.line;
  dialect.titled = std::any_of(sample.begin(), line, [&](const std::string& above) {
    return has_text(above) && !declared_delimiter(above);
  });
  dialect.padded = is_padded(*line, header.delimiter);
  dialect.quoted_header = line->find('"') != std::string::npos;
  return dialect;
}

}  // namespace freshet
