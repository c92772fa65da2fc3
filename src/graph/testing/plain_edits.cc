#include "graph/testing/plain_edits.h"

#include "graph/testing/recompute.h"

namespace freshet {
namespace {

template <typename Item>
const Item* named(const std::vector<Item>& items, const std::string& name) {
  const std::optional<uint16_t> index = index_of(items, name);
  return index ? &items[*index] : nullptr;
}

PlainGraph::Values defaults_of(const std::vector<Field>& fields) {
  PlainGraph::Values values;
  for (const Field& field : fields) {
    if (!field.formula) values[field.name] = field.initial;
  }
  return values;
}

std::optional<Value> value_from_json(const Field& field, const std::string& json) {
  Arena arena;
  const Result<Datum> datum = to_datum(field, literal_from_json(json, arena), arena);
  return datum.ok() ? std::optional(Value(field.kind, *datum)) : std::nullopt;
}

bool assign_plainly(PlainGraph::Values& values, const std::vector<Field>& fields,
                    const PlainFields& given) {
  for (const auto& [name, json] : given) {
    const Field* field = named(fields, name);
    const auto value =
        field != nullptr && !field->formula ? value_from_json(*field, json) : std::nullopt;
    if (!value) return false;
    values[name] = *value;
  }
  return true;
}

void erase_plainly(PlainGraph& graph, const std::string& id) {
  graph.nodes.erase(id);
  for (auto& [other, node] : graph.nodes) {
    for (auto& [name, targets] : node.links) targets.erase(id);
  }
}

class PlainEditor {
 public:
  PlainEditor(PlainGraph& graph, const LoopLimits& limits, uint64_t& serial)
      : graph_(graph), model_(*graph.model), limits_(limits), serial_(serial) {}

  bool edit(const PlainBatch& batch) {
    return std::all_of(batch.begin(), batch.end(),
                       [&](const PlainAction& action) { return act(action); }) &&
           std::none_of(named_early_.begin(), named_early_.end(),
                        [](const auto& early) { return early.second; });
  }

 private:
  bool make(const std::string& id, const Type* type) {
    if (type != nullptr) graph_.nodes[id] = {type->name, ++serial_, defaults_of(type->fields)};
    return type != nullptr;
  }

  bool find_or_make(const PlainAction& action) {
    const bool makes = action.verb == Verb::kCreate || action.verb == Verb::kPut;
    if (!graph_.nodes.contains(action.node))
      return makes && make(action.node, named(model_.types, action.type));
    const auto early = named_early_.extract(action.node);
    if (early ? early.mapped() && !makes : action.verb == Verb::kCreate) return false;
    return action.type.empty() || action.type == graph_.nodes[action.node].type;
  }

  bool act(const PlainAction& action) {
    if (!find_or_make(action)) return false;
    const Type& type = graph_.type_of(action.node);
    if (action.verb == Verb::kDeclared) return run(action.node, named(type.actions, action.name));
    if (action.verb == Verb::kDelete) {
      erase_plainly(graph_, action.node);
      return true;
    }
    return assign_plainly(graph_.nodes[action.node].fields, type.fields, action.fields) &&
           std::all_of(action.links.begin(), action.links.end(), [&](const auto& list) {
             const Link* link = named(type.links, list.first);
             return link != nullptr && change_list(action, *link, list.second);
           });
  }

  bool run(const std::string& id, const DeclaredAction* action) {
    if (action == nullptr) return false;
    recompute(graph_, limits_);
    if (action->require && !evaluate_plainly(graph_, id, action->require->expr).datum().is_true())
      return false;
    const PlainGraph before = graph_;
    for (const DeclaredAction::Setting& setting : action->set) {
      const Field& field = graph_.type_of(id).fields[setting.field];
      const Value value = evaluate_plainly(before, id, setting.value.expr);
      if (is_error(value.state())) return false;
      graph_.nodes[id].fields[field.name] = Value(field.kind, value.datum());
    }
    return true;
  }

  bool change_list(const PlainAction& action, const Link& link,
                   const std::vector<PlainTarget>& targets) {
    const Type& far = model_.types[link.to];
    const Link& own = link.own ? link : far.links[link.opposite];
    const auto list_with = [&](const std::string& to) -> auto& {
      return graph_.nodes[link.own ? action.node : to].links[own.name];
    };
    const auto key_of = [&](const std::string& to) { return link.own ? to : action.node; };
    if (action.verb != Verb::kUnlink && !link.many && targets.size() > 1) return false;

    std::set<std::string> kept;
    for (const PlainTarget& target : targets) {
      if (!graph_.nodes.contains(target.to)) {
        if (action.verb == Verb::kUnlink) return false;
        make(target.to, &far);
        named_early_[target.to] = !target.create_missing;
      }
      if (graph_.nodes[target.to].type != far.name) return false;
      auto& list = list_with(target.to);
      if (action.verb == Verb::kUnlink) {
        list.erase(key_of(target.to));
        continue;
      }
      const std::vector<Field>& fields = model_.relations[link.relation].fields;
      if (!list.contains(key_of(target.to))) {
        if (!own.many) list.clear();
        list[key_of(target.to)] = {++serial_, defaults_of(fields)};
      }
      if (!assign_plainly(list[key_of(target.to)].fields, fields, target.fields)) return false;
      kept.insert(target.to);
    }
    if (action.verb == Verb::kLink || action.verb == Verb::kUnlink) return true;
    for (const auto& [to, edge] : graph_.neighbours(action.node, link)) {
      if (!kept.contains(to)) list_with(to).erase(key_of(to));
    }
    return true;
  }

  PlainGraph& graph_;
  const Model& model_;
  LoopLimits limits_;
  uint64_t& serial_;
  std::map<std::string, bool> named_early_;  // true while an action must still make it
};

// Through its JSON text, there and back.
std::optional<Value> carry_plainly(const Field& from, const Value& value, const Field* to) {
  if (value.state() == State::kNull) return Value();
  const auto there =
      to != nullptr && !to->formula ? value_from_json(*to, describe(value)) : std::nullopt;
  return there && value_from_json(from, describe(*there)) == value ? there : std::nullopt;
}

bool discard_values(PlainGraph::Values& values, const std::vector<Field>& before,
                    const std::vector<Field>& after) {
  bool lost = false;
  for (const Field& field : before) {
    if (field.formula || carry_plainly(field, values[field.name], named(after, field.name)))
      continue;
    values[field.name] = {};
    lost = true;
  }
  return lost;
}

void switch_values(PlainGraph::Values& values, const std::vector<Field>& before,
                   const std::vector<Field>& after) {
  PlainGraph::Values next = defaults_of(after);
  for (const Field& field : after) {
    const Field* old = named(before, field.name);
    if (old == nullptr || old->formula.has_value() != field.formula.has_value()) continue;
    if (!field.formula) next[field.name] = carry_plainly(*old, values[field.name], &field).value();
    if (field.formula && field.kind == old->kind) next[field.name] = values[field.name];
  }
  values = next;
}

const std::vector<Field>& link_fields(const Model& model, const std::string& type,
                                      const std::string& link) {
  return model.relations[named(named(model.types, type)->links, link)->relation].fields;
}

}  // namespace

bool edit_plainly(PlainGraph& graph, const PlainBatch& batch, const LoopLimits& limits,
                  uint64_t& serial) {
  return PlainEditor(graph, limits, serial).edit(batch);
}

bool discard_plainly(PlainGraph& graph, const Model& next) {
  bool lost = false;
  for (const auto& [id, node] : PlainGraph(graph).nodes) {
    if (named(next.types, node.type) != nullptr) continue;
    erase_plainly(graph, id);
    lost = true;
  }
  for (auto& [id, node] : graph.nodes) {
    const Type& after = *named(next.types, node.type);
    lost = discard_values(node.fields, graph.type_of(id).fields, after.fields) || lost;
    for (auto& [name, targets] : node.links) {
      const Link* link = named(after.links, name);
      for (const size_t most = link == nullptr ? 0
                               : link->many    ? SIZE_MAX
                                               : 1;
           targets.size() > most; lost = true) {
        targets.erase(std::prev(targets.end()));
      }
      for (auto& [to, edge] : targets) {
        lost = discard_values(edge.fields, link_fields(*graph.model, node.type, name),
                              link_fields(next, node.type, name)) ||
               lost;
      }
    }
  }
  return lost;
}

void switch_plainly(PlainGraph& graph, ModelPtr next) {
  for (auto& [id, node] : graph.nodes) {
    switch_values(node.fields, graph.type_of(id).fields, named(next->types, node.type)->fields);
    for (auto& [name, targets] : node.links) {
      for (auto& [to, edge] : targets) {
        switch_values(edge.fields, link_fields(*graph.model, node.type, name),
                      link_fields(*next, node.type, name));
      }
    }
  }
  graph.model = std::move(next);
}

}  // namespace freshet
