#include "graph/testing/workload.h"

#include "base/testing/outcome.h"

namespace freshet {
namespace {

// Each part of the model, and the ways in which it may be written.
const std::vector<std::vector<std::string>>& model_parts() {
  static const std::vector<std::vector<std::string>> parts{
      {"[types.n.fields]", "[types.unused.fields]\nx = 'json'\n[types.n.fields]"},
      {"own = { type = 'number', default = 0 }", "own = 'number'",
       "own = { type = 'decimal', default = 1 }", "own = 'integer'"},
      {"k = { type = 'integer', default = 1 }\nflag = 'boolean'",
       "flag = 'boolean'\nk = 'integer'"},
      {"price = { type = 'decimal', default = 0.5 }\nkept = 'number'"},
      {"label = 'text'", "label = { type = 'choice', options = ['x', 'y', 'zz'] }",
       "label = { type = 'choice', options = ['zz', 'x'], default = 'x' }"},
      {"", "due = 'date'", "due = { type = 'date', default = '2026-01-01' }"},
      {"[types.n.links]\nparent = { to = 'n', reverse = 'children' }"},
      {"from = { to = 'n', many = true, reverse = 'readers', fields = { w = { type = 'integer', "
       "default = 1 } } }",
       "from = { to = 'n', many = true, reverse = 'readers', fields = { u = { type = 'text', "
       "default = 'u' }, w = 'decimal' } }"},
      {"", "also = { to = 'n', many = true }", "also = { to = 'n' }"},
      {"group = { to = 'g', reverse = 'members' }\n[types.n.formulas]"},
      {"a = 'own + sum(children.a)'", "a = 'coalesce(own, 0) + sum(from.a)'",
       "a = 'coalesce(own, max(from.a))'", "a = 'coalesce(own, 1) + coalesce(avg(from.a), 0) / 16'",
       "a = 'coalesce(min(from.a + from.w), own)'",
       "a = 'own * k - sum(children.own * k where children.flag)'"},
      {"b = 'min(a, parent.b)'", "b = 'own / k'",
       "b = 'if(flag, a, 12 / k + sum(from.a * from.w))'",
       "b = { formula = '0.01 * (coalesce(a, 0) - b)', start = 0 }",
       "b = 'a - parent.a + group.rate'",
       "b = 'sum(children.b + parent.k where children.own > avg(children.own))'"},
      {"c = 'count(readers where readers.a > own)'", "c = 'k + sum(children.c)'",
       "c = 'coalesce(parent.c, 0) + 1'", "c = 'max(children.k) - min(readers.k) + count(parent)'",
       "c = 'coalesce(avg(children.k), group.size)'"},
      {"d = 'price + sum(from.d * from.w)'", "d = 'avg(children.price)'",
       "d = 'sum(readers.price * readers.w)'", ""},
      {"r = 'flag or any(from.r)'", "r = 'all(children.r) and label != null'",
       "r = 'not any(from.r)'", "r = 'all(readers.b > 0)'"},
      {"t = 'max(children.label)'", "t = 'left(concat(id, parent.t), 6)'",
       "t = 'min(concat(readers.id, label))'", "t = 'coalesce(label, parent.id)'"},
      {"[types.n.actions.keep]\nrequire = 'k != 2'\nset = { kept = 'number(a)', k = 'k + 1' }"},
      {"[types.g.fields]\nrate = 'number'\n[types.g.formulas]\nsize = 'count(members)'"},
      {"", "spent = 'rate * sum(members.a)'", "spent = 'max(members.b)'"},
  };
  return parts;
}

std::string node_id(uint64_t number) { return "n" + std::to_string(number); }

const Type& main_type(const Model& model) {
  return model.types[index_of(model.types, "n").value()];
}

}  // namespace

Workload::Workload(uint64_t seed)
    : random_(seed),
      nodes_(seed % 4 == 3 ? 50 : 3 + below(12)),
      acyclic_(chance(35)),
      hub_(seed % 4 == 3),
      extremes_(chance(30)) {
  for (size_t part = 0; part < model_parts().size(); ++part) choices_.push_back(below(60));
}

std::string Workload::model_text() const {
  std::string text;
  for (size_t part = 0; part < choices_.size(); ++part) {
    text += model_parts()[part][choices_[part] % model_parts()[part].size()] + "\n";
  }
  return text;
}

ModelPtr Workload::next_model() {
  for (const std::string last = model_text(); model_text() == last;) {
    for (uint64_t& choice : choices_) choice = chance(15) ? below(60) : choice;
  }
  return must(load_model(model_text()));
}

std::string Workload::value_for(const Field& field) {
  using Texts = std::vector<std::string>;
  if (chance(8)) return "null";
  const bool extreme = extremes_ && chance(25);
  switch (field.kind) {
    case Kind::kBoolean: return chance(25) ? "true" : "false";
    case Kind::kDate: return fmt::format("\"2026-02-0{}\"", 1 + below(9));
    case Kind::kChoice: return '"' + pick(field.options) + '"';
    case Kind::kText:
      return pick(Texts{R"("x")", R"("zz")", R"("")", R"("a text too long to be kept inline")"});
    case Kind::kNumber:
      return extreme ? pick(Texts{"1e16", "-1e16", "1.7e308", "-1.7e308", "5e-324", "1e-40"})
                     : pick(Texts{"0", "1", "2", "-3", "0.1", "0.7", "12.5"});
    case Kind::kDecimal:
      return extreme ? pick(Texts{"9e25", "-9e25", "0.000000000001"})
                     : pick(Texts{"0", "1", "0.1", "-2.35", "3"});
    default:
      return extreme ? pick(Texts{"9223372036854775807", "-9223372036854775807"})
                     : std::to_string(below(4));
  }
}

PlainFields Workload::some_fields(const std::vector<Field>& fields) {
  PlainFields some;
  for (const Field& field : fields) {
    if (!field.formula && chance(35)) some.emplace_back(field.name, value_for(field));
  }
  return some;
}

PlainTarget Workload::target_for(const Model& model, const Link& link, uint64_t from) {
  PlainTarget target{"", some_fields(model.relations[link.relation].fields), chance(90)};
  if (model.types[link.to].name == "g") {
    target.to = "g" + std::to_string(hub_ ? below(10) / 9 : below(3));
  } else if (hub_ && link.own && from != 0 && chance(80)) {
    target.to = node_id(0);
  } else if (acyclic_) {
    target.to = node_id(link.own ? below(std::max<uint64_t>(from, 1)) : from + 1 + below(3));
  } else {
    target.to = node_id(below(nodes_));
  }
  return target;
}

PlainLinks Workload::some_links(const Model& model, uint64_t from, uint64_t percent) {
  PlainLinks links;
  for (const Link& link : main_type(model).links) {
    const bool closes_cycle = acyclic_ && from == 0 && link.own;
    if (link.name.empty() || closes_cycle || !chance(link.own ? percent : 4)) continue;
    std::vector<PlainTarget> targets(chance(100 - percent) && chance(30) ? 0
                                     : link.many                         ? 1 + below(2)
                                                                         : 1);
    for (PlainTarget& target : targets) target = target_for(model, link, from);
    links.emplace_back(link.name, targets);
  }
  return links;
}

PlainBatch Workload::first_batch(const PlainGraph& graph) {
  PlainBatch batch;
  for (uint64_t i = 0; i < nodes_; ++i) {
    batch.push_back(put_node(node_id(i), some_fields(main_type(*graph.model).fields),
                             some_links(*graph.model, i, hub_ ? 92 : 50)));
    for (auto& [name, targets] : batch.back().links) {
      for (PlainTarget& target : targets) target.create_missing = true;
    }
  }
  std::swap(batch[below(nodes_)], batch[0]);
  return batch;
}

PlainAction Workload::next_action(const PlainGraph& graph) {
  const Model& model = *graph.model;
  const uint64_t number = below(nodes_);
  const std::string id = node_id(number);
  const uint64_t roll = below(100);
  if (roll < 40 || (!graph.nodes.contains(id) && chance(90))) {
    PlainAction put =
        put_node(id, some_fields(main_type(model).fields), some_links(model, number, 30));
    put.verb = chance(90) ? Verb::kPut : pick(std::vector{Verb::kCreate, Verb::kUpdate});
    return put;
  }
  if (roll < 62) return {.verb = Verb::kLink, .node = id, .links = some_links(model, number, 45)};
  if (roll < 80 && graph.nodes.contains(id)) {
    const Link& link = pick(main_type(model).links);
    PlainAction unlink{Verb::kUnlink, id};
    for (const auto& [to, edge] : graph.neighbours(id, link)) {
      if (!link.name.empty() && chance(60)) unlink.links.push_back({link.name, {{to}}});
    }
    return unlink;
  }
  if (roll < 87) return delete_node(chance(90) ? id : "g1");
  if (roll < 92) return {Verb::kPut, "g0", "g", {{"rate", std::to_string(below(4))}}};
  if (roll < 97) return {.verb = Verb::kDeclared, .node = id, .name = "keep"};
  return put_node(id, {{"k", "\"not a number\""}});
}

PlainBatch Workload::next_batch(const PlainGraph& graph) {
  PlainBatch batch(chance(50) ? 1 : 1 + below(6));
  for (PlainAction& action : batch) action = next_action(graph);
  return batch;
}

PlainBatch Workload::next_edit(const PlainGraph& graph) {
  if (graph.nodes.empty()) return {};
  const std::string& id =
      std::next(graph.nodes.begin(), static_cast<ptrdiff_t>(below(graph.nodes.size())))->first;
  const Field* field = nullptr;
  while (field == nullptr || field->formula) field = &pick(graph.type_of(id).fields);
  return {{Verb::kUpdate, id, "", {{field->name, value_for(*field)}}}};
}

}  // namespace freshet
