#include "graph/staleness.h"

namespace freshet {
namespace {

StaleLinks::Key stale_key(const Store& store, const Store::End& end) {
  return {store.info(end.node).id, store.link(end.node.type, end.link).name,
          store.info(end.other).id};
}

void stage_fresh_links(const SealedTransaction& transaction, StaleLinks& stale) {
  const Store& store = transaction.store;
  for (const auto& [cell, was] : transaction.blocks.steps()) {
    if (store.cell(cell).has(Cell::kBlocked)) continue;
    stale.stage_caught_up(store.info(cell.node()).id, store.field(cell).name);
  }
  for (const auto& [edge, attached] : transaction.undo.edge_steps()) {
    if (attached) continue;
    stale.stage_unlinked(stale_key(store, store.from_end(edge)));
    stale.stage_unlinked(stale_key(store, store.to_end(edge)));
  }
}

void stage_stale_links(const SealedTransaction& transaction, StaleLinks& stale) {
  const Store& store = transaction.store;
  const Wiring& wiring = transaction.wiring;
  const auto stage = [&](const Store::End& end, CellRef reader, bool is_new) {
    if (!store.cell(reader).has(Cell::kBlocked)) return;
    const Version seen = is_new ? 0 : store.info(end.other).version;
    stale.stage_stale(stale_key(store, end), seen, store.field(reader).name);
  };

  for (const Changes::Node& change : transaction.changes.nodes) {
    for (const FieldId field : change.fields.in(transaction.changes.numbers)) {
      const std::vector<Wire>& readers = wiring.of(change.node.type, field).readers;
      Wiring::follow(readers, change.node.row, [&](const Wire& wire, CellRef reader, EdgeId edge) {
        if (edge != kWithinNode) stage({reader.node(), wire.opposite, change.node}, reader, false);
        return true;
      });
    }
  }
  for (const auto& [edge, attached] : transaction.undo.edge_steps()) {
    if (!attached || !store.is_attached(edge)) continue;
    wiring.for_edge_readers(edge, std::nullopt, [&](const Store::End& end, CellRef reader) {
      stage(end, reader, true);
    });
  }
  for (const auto& [edge, field, before] : transaction.undo.edge_writes()) {
    const Column& column = store.edges(edge.relation).columns[field];
    if (!store.is_attached(edge) || column.holds(edge.id, before)) continue;
    wiring.for_edge_readers(
        edge, field, [&](const Store::End& end, CellRef reader) { stage(end, reader, false); });
  }
}

}  // namespace

void stage_staleness(const SealedTransaction& transaction, StaleLinks& stale) {
  stage_fresh_links(transaction, stale);
  // A change that reaches a blocked cell always has its loop tried again or disturbed.
  if (transaction.blocks.changed()) stage_stale_links(transaction, stale);
}

}  // namespace freshet
