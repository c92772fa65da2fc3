#include "table/header.h"
#include "table/line_reader.h"
#include "table/rows.h"
#include "table/spelling.h"

namespace freshet {
namespace {

class JsonlRows {
 public:
  JsonlRows(const TableFile& file, TableReport& report)
      : file_(file), report_(report), matcher_(file, report) {}

  Status read(LineReader& lines, const RowVisitor& visit) {
    while (true) {
      FRESHET_ASSIGN(std::string_view line, lines.next());
      if (line.empty()) break;
      line = trim_spaces(line);
      row_.line = lines.line();
      if (!line.empty() && split(line)) FRESHET_TRY(visit(row_));
    }
    matcher_.finish();
    return {};
  }

 private:
  struct Key {
    std::string name;
    const TableColumn* column = nullptr;
  };

  bool split(std::string_view line) {
    const Result<const Json*> json = parser_.parse(line);
    if (!json.ok() || (*json)->form != Json::Form::kObject) {
      report_.problem({file_.name, row_.line}, "each line must hold one whole JSON object" +
                                                   (json.ok() ? "" : ": " + json.error().message));
      return false;
    }
    row_.cells.clear();
    size_t position = 0;
    for (const Json& member : (*json)->items) {
      const TableColumn* column = column_at(position++, member.key);
      if (column == nullptr) continue;
      if (row_.cell_of(column->index) != nullptr) {
        report_.problem({file_.name, row_.line, member.key}, "the row has this key twice");
        return false;
      }
      row_.cells.push_back({column, member.text, &member});
    }
    return true;
  }

  // Most rows have the keys of the row before, in the same order.
  const TableColumn* column_at(size_t position, std::string_view name) {
    const bool is_new = position == keys_.size();
    Key& key = is_new ? keys_.emplace_back() : keys_[position];
    if (is_new || key.name != name) key = {std::string(name), matcher_.match(name, row_.line)};
    return key.column;
  }

  const TableFile& file_;
  TableReport& report_;
  HeaderMatcher matcher_;
  JsonParser parser_;
  std::vector<Key> keys_;
  InputRow row_;
};

}  // namespace

Status read_jsonl_rows(const TableFile& file, TableReport& report, const RowVisitor& visit) {
  FRESHET_ASSIGN(LineReader lines, LineReader::open(*file.source, file.dialect.encoding));
  return JsonlRows(file, report).read(lines, visit);
}

}  // namespace freshet
