#include "graph/wakes.h"

namespace freshet {
namespace {

using Woken = Changes::Woken;

void wake_readers(const SealedTransaction& transaction, CellRef source, std::vector<Woken>& woken) {
  const Store& store = transaction.store;
  const uint32_t hops = store.field(source).formula ? store.cell(source).hops : 0;
  Wiring::follow(
      transaction.wiring.of(source).agents, source.row,
      [&](const Wire& wire, CellRef reader, EdgeId edge) {
        Woken& one = woken.emplace_back(Woken{reader.node(), hops, source});
        if (edge == kWithinNode) return true;
        ++one.hops;
        one.across = {wire.opposite, source.row, store.info(source.node()).shown_version()};
        return true;
      });
}

void wake_ends(const Store& store, const EdgeRef& edge, std::optional<bool> is_new,
               std::vector<Woken>& woken) {
  for (const Store::End& end : {store.from_end(edge), store.to_end(edge)}) {
    const std::optional<Agent>& agent = store.model().types[end.node.type].agent;
    const NodeInfo& info = store.info(end.node);
    if (!agent || !agent->reads_link(end.link) || !info.live() || is_mirror(info.id)) continue;
    Woken& one =
        woken.emplace_back(Woken{end.node, store.link(end.node.type, end.link).own ? 0U : 1U});
    if (is_new)
      one.across = {end.link, end.other.row, *is_new ? 0 : store.info(end.other).shown_version()};
  }
}

}  // namespace

void find_woken(const SealedTransaction& transaction, std::vector<Woken>& woken) {
  const Store& store = transaction.store;
  for (const Changes::Node& change : transaction.changes.nodes) {
    if (change.deleted) continue;
    if (change.input_version == change.version && store.model().types[change.node.type].agent &&
        !is_mirror(store.info(change.node).id)) {
      woken.push_back({change.node});
    }
    for (const FieldId field : change.fields.in(transaction.changes.numbers))
      wake_readers(transaction, {change.node.type, field, change.node.row}, woken);
  }
  for (const auto& [edge, attached] : transaction.undo.edge_steps()) {
    if (attached != store.is_attached(edge)) continue;
    wake_ends(store, edge, attached ? std::optional(true) : std::nullopt, woken);
  }
  for (const auto& [edge, field, before] : transaction.undo.edge_writes()) {
    if (store.is_attached(edge) &&
        !store.edges(edge.relation).columns[field].holds(edge.id, before))
      wake_ends(store, edge, false, woken);
  }
}

StaleLinks::Key link_of(const Store& store, const Woken& woken) {
  const Link& link = store.link(woken.node.type, woken.across.value().link);
  return {store.info(woken.node).id, link.name,
          store.info({link.to, woken.across.value().other}).id};
}

}  // namespace freshet
