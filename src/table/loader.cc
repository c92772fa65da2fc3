#include "table/loader.h"

#include "table/encoding.h"

namespace freshet {

Status TableLoader::add(std::string_view table, std::string name,
                        std::unique_ptr<ByteSource> source) {
  FRESHET_ASSIGN(TableLayout layout, TableLayout::of(model_, table));
  const Result<TableDialect> dialect = detect_dialect(*source, layout, options_);
  if (!dialect.ok()) return dialect.error().at(name);

  if (options_.encoding.empty() && dialect->encoding == kFallbackEncoding) {
    report_.warn({name}, fmt::format("it is not UTF-8, so it is read as {}; if that is wrong, give "
                                     "--encoding",
                                     kFallbackEncoding));
  }
  if (dialect->titled) {
    report_.warn({name, dialect->header_line}, "this is the header; the rows above it are skipped");
  }
  TableFile file{std::move(name), std::move(source), std::move(layout), *dialect};
  const auto number = static_cast<uint32_t>(tables_.size() + 1);
  tables_.push_back(std::make_unique<InputTable>(std::move(file), options_, number, ledger_));
  return {};
}

Status TableLoader::check(const ExistingNodes& existing) {
  for (const auto& table : tables_) FRESHET_TRY(table->survey());
  for (const auto& table : tables_) table->settle_footers();
  FRESHET_TRY(ledger_.consult(existing));
  for (const auto& table : tables_) FRESHET_TRY(table->check(report_));
  ledger_ = {};
  return report_.status();
}

Status TableLoader::emit(const BatchSink& sink) {
  // Tables of links come last: they need their nodes, whose own rows would replace their links.
  for (const bool of_links : {false, true}) {
    for (const auto& table : tables_) {
      if ((table->layout().link != nullptr) == of_links) FRESHET_TRY(table->emit(sink));
    }
  }
  return {};
}

size_t TableLoader::rows() const {
  size_t rows = 0;
  for (const auto& table : tables_) rows += table->rows();
  return rows;
}

}  // namespace freshet
