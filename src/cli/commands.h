#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "table/options.h"

// Every command but serve. docs/commands.md says what they do.

namespace freshet {

struct Remote {
  std::string url = "http://127.0.0.1:7400";
  std::string space = "main";
};

struct EvalOptions {
  std::string model_file;
  std::vector<std::string> tables;  // TYPE=FILE or TYPE.LINK=FILE
  std::string show;
  TableFormat format = TableFormat::kCsv;
  TableOptions reading;
};
Status run_eval(const EvalOptions& options);

struct ImportOptions {
  std::string file;
  std::string table;
  TableOptions reading;
};
Status run_import(const Remote& remote, const ImportOptions& options);

struct ExportOptions {
  std::string table;
  std::string where;
  TableFormat format = TableFormat::kCsv;
};
Status run_export(const Remote& remote, const ExportOptions& options);

struct GetOptions {
  std::string node;  // or NODE.FIELD
  std::string field;
  bool json = false;
};
Status run_get(const Remote& remote, const GetOptions& options);

struct SetOptions {
  std::string node;
  std::vector<std::string> settings;  // FIELD=VALUE
  std::string type;
  TableOptions reading;
};
Status run_set(const Remote& remote, const SetOptions& options);

struct WatchOptions {
  std::string type;
  std::vector<std::string> fields;
  std::optional<uint64_t> from;
  std::optional<uint64_t> count;
  bool json = false;
};
Status run_watch(const Remote& remote, const WatchOptions& options);

struct WhyOptions {
  std::string value;  // NODE.FIELD
  size_t depth = 3;
  size_t width = 10;
};
Status run_why(const Remote& remote, const WhyOptions& options);

struct ModelOptions {
  std::string file;
  bool force = false;
};
Status run_model(const Remote& remote, const ModelOptions& options);

}  // namespace freshet
