#include "graph/declared_action.h"

#include "base/text.h"

namespace freshet {
namespace {

// An action that declares no payload accepts any, and reads none of it.
Result<std::vector<Datum>> read_payload(const DeclaredAction& action,
                                        std::span<const Assignment> given, Arena& arena) {
  std::vector<Datum> payload;
  for (const Field& field : action.payload) payload.push_back(field.initial.datum());
  if (payload.empty()) return payload;
  for (const Assignment& assignment : given) {
    const std::optional<FieldId> field = index_of(action.payload, assignment.name);
    if (!field) {
      return fail(ErrorKind::kUnfit, "the payload of {} has no field {}{}", action.name,
                  quote(assignment.name), suggestion_among(assignment.name, action.payload));
    }
    const Result<Datum> value = to_datum(action.payload[*field], assignment.value, arena);
    if (!value.ok()) return value.error().at("payload." + action.payload[*field].name);
    payload[*field] = *value;
  }
  return payload;
}

Result<Value> compute(const Graph& graph, NodeRef node, const Formula& formula,
                      std::span<const Datum> payload) {
  Evaluator evaluator(graph.store(), node.type, formula.expr);
  const Datum value = evaluator.evaluate(node.row, payload);
  if (is_error(value.state)) {
    return fail(ErrorKind::kUnfit, "{} is in error: {}", quote(formula.text),
                describe(value.state));
  }
  return Value(formula.expr.kind, value);
}

}  // namespace

Status run_declared_action(Graph& graph, NodeRef node, std::string_view name,
                           std::span<const Assignment> given) {
  const Type& type = graph.model().types[node.type];
  const std::optional<uint16_t> found = index_of(type.actions, name);
  if (!found) {
    std::vector<std::string_view> names{"create", "update", "put", "link", "unlink", "delete"};
    for (const DeclaredAction& action : type.actions) names.emplace_back(action.name);
    return fail(ErrorKind::kUnfit, "the type {} has no action {}{}", type.name, quote(name),
                suggestion(name, names));
  }
  const DeclaredAction& action = type.actions[*found];
  Arena arena;
  FRESHET_ASSIGN(const std::vector<Datum> payload, read_payload(action, given, arena));

  graph.settle();
  if (action.require) {
    FRESHET_ASSIGN(const Value holds, compute(graph, node, *action.require, payload));
    if (!holds.datum().is_true()) {
      return fail(ErrorKind::kUnfit, "{} requires {}, which does not hold", action.name,
                  action.require->text);
    }
  }
  std::vector<Value> values;
  for (const DeclaredAction::Setting& setting : action.set) {
    FRESHET_ASSIGN(Value value, compute(graph, node, setting.value, payload));
    const Field& field = type.fields[setting.field];
    if (field.kind == Kind::kChoice) {
      const Result<Datum> option =
          to_datum(field, literal_of(Kind::kText, value.datum(), arena), arena);
      if (!option.ok()) return option.error().at(field.name);
    }
    values.push_back(std::move(value));
  }
  for (size_t i = 0; i < values.size(); ++i) {
    graph.set({node.type, action.set[i].field, node.row}, values[i].datum());
  }
  return {};
}

}  // namespace freshet
