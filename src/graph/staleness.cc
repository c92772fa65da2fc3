#include "graph/staleness.h"

namespace freshet {
namespace {

StaleLinks::Key stale_key(const Store& store, const Store::End& end) {
  return {store.info(end.node).id, store.link(end.node.type, end.link).name,
          store.info(end.other).id};
}

void stage_fresh_links(const SealedTransaction& transaction, StaleLinks& stale) {
  const Store& store = transaction.store;
  const auto check = [&](CellRef cell) {
    if (!is_behind(store.cell(cell)))
      stale.stage_caught_up(store.info(cell.node()).id, store.field(cell).name);
  };
  for (const Blocks::Step& step : transaction.blocks.steps()) check(step.cell);
  for (const CellRef cell : transaction.changes.lifted) check(cell);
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
    if (!is_behind(store.cell(reader))) return;
    const Version seen = is_new ? 0 : store.info(end.other).shown_version();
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

void stage_mirrors(const SealedTransaction& transaction, StaleLinks& stale) {
  const Store& store = transaction.store;
  for (const Changes::Node& change : transaction.changes.nodes) {
    const NodeInfo& info = store.info(change.node);
    if (!is_mirror(info.id) || info.input_version != 0 || change.input_version == 0) continue;
    for (size_t number = 0; number < store.table(change.node.type).lists.size(); ++number) {
      const auto link = static_cast<LinkId>(number);
      for (const Neighbour& neighbour : store.neighbours(change.node, link)) {
        stale.stage_caught_up(
            stale_key(store, store.from_end(store.edge_at(change.node, link, neighbour))),
            kAwaitingMirror);
      }
    }
  }
  for (const EdgeRef& edge : transaction.changes.linked) {
    for (const Store::End& end : {store.from_end(edge), store.to_end(edge)}) {
      const NodeInfo& other = store.info(end.other);
      const UndoLog::Node* touched = transaction.undo.find(end.other);
      const bool heard = other.input_version != 0 || (touched != nullptr && touched->mirrored != 0);
      if (is_mirror(other.id) && !heard && transaction.wiring.is_read(end.node.type, end.link))
        stale.stage_stale(stale_key(store, end), 0, kAwaitingMirror);
    }
  }
}

}  // namespace

void stage_staleness(const SealedTransaction& transaction, StaleLinks& stale) {
  stage_fresh_links(transaction, stale);
  // A change that reaches a cell which stays behind always leaves one of these.
  if (transaction.blocks.changed() || !transaction.changes.delayed.empty())
    stage_stale_links(transaction, stale);
  if (transaction.store.has_mirrors()) stage_mirrors(transaction, stale);
}

}  // namespace freshet
