#include "agent/lua/testing/sample_jobs.h"

#include "base/testing/outcome.h"
#include "model/literal.h"

namespace freshet {
namespace {

constexpr std::string_view kSampleModel = R"(
[types.{0}.fields]
weight = "number"
units = "integer"
cost = "decimal"
title = "text"
open = "boolean"
due = "date"
seen = "datetime"
extra = "json"
blank = "text"
[types.{0}.links]
causes = {{ to = "{0}", many = true, fields = {{ share = "integer" }} }}
owner = {{ to = "{0}" }}
[types.{0}.agent]
actions = [{1}]
script = {2}
[types.{0}.agent.writes]
score = "number"
whole = "integer"
price = "decimal"
note = "text"
flag = "boolean"
day = "date"
moment = "datetime"
data = "json"
)";

std::vector<Value> sample_values(const Type& type) {
  JsonParser parser;
  const Json* values = must(parser.parse(R"({"weight": 1.5, "units": 9007199254740993,
    "cost": 12345678901234567890.12, "title": "é", "open": false, "due": "2026-01-31",
    "seen": "2026-01-31T09:30:00.25Z", "extra": {"a": [1, null, 2.5], "b": [], "c": {}, "d": null}})"));
  Arena arena;
  std::vector<Value> fields(type.fields.size());
  for (const Json& value : values->items) {
    const FieldId id = index_of(type.fields, value.key).value();
    const Field& field = type.fields[id];
    fields[id] = Value(field.kind, must(to_datum(field, literal_of(value, arena), arena)));
  }
  return fields;
}

}  // namespace

ModelPtr model_with_script(std::string_view script, std::string_view type,
                           std::string_view actions) {
  std::string quoted;
  append_json_string(quoted, script);
  return must(load_model(fmt::format(kSampleModel, type, actions, quoted)));
}

ScriptJob job_with_script(std::string_view script, size_t causes, std::string_view type) {
  ScriptJob job;
  AgentInput& input = job.input;
  input.model = model_with_script(script, type);
  input.space = "main";
  input.node = {.id = "r", .version = 7, .input_version = 5};
  input.node.fields = sample_values(input.model->types[0]);
  input.links = {{.link = 0, .count = causes, .loaded = true}, {.link = 1, .count = 1}};
  for (size_t number = causes; number-- > 0;) {
    AgentNeighbour& cause = input.links[0].neighbours.emplace_back();
    cause.node = {.id = fmt::format("c{}", number), .version = 3};
    cause.node.fields = {Value(Kind::kNumber, Datum::of_number(static_cast<double>(number)))};
    cause.link_fields = {Value(Kind::kInteger, Datum::of_integer(2))};
  }
  return job;
}

std::string summary_of(const ScriptOutcome& outcome) {
  std::string summary = outcome.result.error;
  for (const WrittenField& field : outcome.result.fields) {
    summary += (summary.empty() ? "" : " ") + field.name + "=";
    append_json(summary, Literal{field.form, field.text});
  }
  return summary;
}

}  // namespace freshet
