#include "table/testing/sample.h"

namespace freshet {
namespace {

constexpr std::string_view kSampleModel = R"toml(
[types.task.fields]
title = "text"
effort = { type = "number", default = 7 }
crew = "integer"
cost = "decimal"
done = "boolean"
due_date = "date"
start = "date"
seen = "datetime"
status = { type = "choice", options = ["open", "in progress", "none", "reporté"], default = "open" }
extra = "json"
[types.task.links]
parent = { to = "task", reverse = "children" }
after = { to = "task", many = true, fields = { gap = { type = "integer", default = 0 } } }
owner = { to = "person" }
[types.task.formulas]
total = "effort + sum(children.total)"
[types.person.fields]
name = "text"
)toml";

void describe_fields(std::string& out, const Batch& batch, Run fields) {
  for (const Assignment& field : fields.in(batch.assignments)) {
    append_json(out += fmt::format(" {}=", field.name), field.value);
  }
}

void describe_action(std::string& out, const Batch& batch, const Action& action) {
  out += fmt::format("{} {}", action.verb == Verb::kLink ? "link" : "put", action.node);
  describe_fields(out, batch, action.fields);
  for (const LinkList& list : action.links.in(batch.links)) {
    out += fmt::format(" {}=", list.name);
    for (const Target& target : list.targets.in(batch.targets)) {
      describe_fields(out += fmt::format("[{}", target.to), batch, target.fields);
      out += ']';
    }
  }
  out += '\n';
}

}  // namespace

ModelPtr sample_model() {
  static const ModelPtr model = *load_model(kSampleModel);
  return model;
}

Loaded load_samples(const std::vector<std::pair<std::string, std::string>>& files,
                    const TableOptions& options, const ExistingNodes& existing) {
  Loaded loaded;
  TableLoader loader(sample_model(), options);
  const Status status = [&]() -> Status {
    for (size_t i = 0; i < files.size(); ++i) {
      FRESHET_TRY(loader.add(files[i].first, fmt::format("{}.csv", i + 1),
                             std::make_unique<StringSource>(files[i].second)));
    }
    FRESHET_TRY(loader.check(existing));
    return loader.emit([&](const Batch& batch, size_t) -> Status {
      for (const Action& action : batch.actions) describe_action(loaded.text, batch, action);
      ++loaded.batches;
      return {};
    });
  }();
  loaded.ok = status.ok();
  if (!status.ok()) loaded.text += status.error().message;
  for (const std::string& warning : loader.warnings()) loaded.warnings += warning + '\n';
  return loaded;
}

}  // namespace freshet
