#include "graph/propagator.h"

#include <algorithm>
#include <tuple>

#include "base/scratch.h"

namespace freshet {

Propagator::Propagator(Store& store, UndoLog& undo, Blocks& blocks, Delays& delays,
                       WaveCounts& counts)
    : store_(store),
      undo_(undo),
      blocks_(blocks),
      delays_(delays),
      counts_(counts),
      wiring_(store),
      order_(store, wiring_),
      solver_(store, wiring_, order_.cycles(), wide_) {}

void Propagator::mark(CellRef ref, Cell& cell, uint32_t hops) {
  if (cell.has(Cell::kMirror)) return;
  const auto few_hops = static_cast<uint8_t>(std::min<uint32_t>(hops, UINT8_MAX));
  if (cell.has(Cell::kDirty)) {
    cell.hops = std::max(cell.hops, few_hops);
    ++counts_.merged;
    return;
  }
  cell.hops = few_hops;
  cell.set(Cell::kDirty);
  if (in_wave_) {
    queue_.push(ref, cell.rank);
  } else {
    marked_.push_back(ref);
  }
}

void Propagator::mark_node(NodeRef node) {
  for (const FieldId field : wiring_.derived_fields(node.type)) mark({node.type, field, node.row});
}

// A link is its declaring node's own, so only for the other end is it a step away.
void Propagator::mark_edge_reader(const Store::End& end, CellRef reader) {
  mark(reader, store_.link(end.node.type, end.link).own ? 0 : 1);
}

void Propagator::changed(CellRef source) {
  Wiring::follow(wiring_.of(source).readers, source.row,
                 [&](const Wire& wire, CellRef reader, EdgeId edge) {
                   if (edge != kWithinNode && queue_.empty()) store_.prefetch(reader.node());
                   Cell& cell = wire.column->cell(reader.row);
                   if (cell.has(Cell::kWide) && edge != kWithinNode) {
                     const Link& link = store_.link(reader.type, wire.opposite);
                     wide_.touch(reader, wire.opposite, store_.slot_of(link, edge));
                   }
                   if (cell.has(Cell::kMirror) && edge != kWithinNode)
                     reached_mirror(source.node(), reader.node(), hops_);
                   mark(reader, cell, edge == kWithinNode ? hops_ : hops_ + 1);
                   return true;
                 });
}

void Propagator::created(NodeRef node) {
  order_.created(node);
  mark_node(node);
}

void Propagator::changed(const EdgeRef& edge, FieldId field) {
  wiring_.for_edge_readers(edge, field, [&](const Store::End& end, CellRef reader) {
    if (store_.cell(reader).has(Cell::kWide)) {
      wide_.touch(reader, end.link, store_.slot_of(store_.link(reader.type, end.link), edge.id));
    }
    mark_edge_reader(end, reader);
  });
}

void Propagator::attached(const EdgeRef& edge) {
  order_.attached(edge);
  wiring_.for_edge_readers(edge, std::nullopt, [&](const Store::End& end, CellRef reader) {
    if (store_.cell(reader).has(Cell::kWide)) wide_.append(reader, end.link);
    mark_edge_reader(end, reader);
  });
}

void Propagator::detaching(const EdgeRef& edge) {
  order_.detached(edge);
  wiring_.for_edge_readers(edge, std::nullopt, [&](const Store::End& end, CellRef reader) {
    if (store_.cell(reader).has(Cell::kWide)) {
      wide_.remove(reader, end.link, store_.slot_of(store_.link(reader.type, end.link), edge.id));
    }
    mark_edge_reader(end, reader);
  });
}

void Propagator::releasing(NodeRef node) {
  order_.releasing(node);
  for (const FieldId field : wiring_.derived_fields(node.type)) {
    const CellRef cell{node.type, field, node.row};
    if (store_.cell(cell).has(Cell::kWide)) wide_.forget(cell);
  }
}

void Propagator::repair_order() {
  order_.repair(disturbed_);
  for (const CellRef cell : disturbed_) {
    if (!store_.cell(cell).has(Cell::kDirty)) mark(cell);
  }
  recycle(disturbed_);
}

void Propagator::run_wave(const WaveRules& rules) {
  repair_order();
  queue_.cover(order_.lowest(), order_.highest());
  for (const CellRef ref : marked_) {
    Cell& cell = store_.cell(ref);
    if (store_.info(ref.node()).live()) {
      queue_.push(ref, cell.rank);
    } else {
      cell.clear(Cell::kDirty);
      blocks_.unblock(ref);
      delays_.lift(ref, cell);
    }
  }
  recycle(marked_);

  in_wave_ = true;
  while (!queue_.empty()) {
    const CellRef ref = queue_.pop();
    Column& column = store_.column(ref);
    Cell& cell = column.cell(ref.row);
    if (!cell.has(Cell::kDirty)) continue;  // its cycle has been solved
    cell.clear(Cell::kDirty);
    hops_ = cell.hops;
    if (rules.gate != nullptr && is_delayed(ref, cell, *rules.gate)) {
      delay(ref, cell);
      continue;
    }
    delays_.lift(ref, cell);
    if (cell.has(Cell::kCyclic)) {
      solve_cycle(ref, rules);
      continue;
    }
    if (cell.has(Cell::kBlocked)) blocks_.unblock(ref);
    ++counts_.evaluations;
    assign(ref, column, wiring_.of(ref).evaluator->evaluate(ref, cell, wide_));
  }
  in_wave_ = false;
  hops_ = 0;
}

bool Propagator::is_delayed(CellRef ref, const Cell& cell, Gate& gate) {
  return gate.delays(ref.node(), cell.hops) ||
         (cell.has(Cell::kCyclic) &&
          gate.delays_cycle(ref.node(), order_.cycles().of(ref).members));
}

void Propagator::delay(CellRef ref, Cell& cell) {
  delays_.delay(ref, cell);
  if (!cell.has(Cell::kBlocked) || (cell.has(Cell::kCyclic) && order_.cycles().of(ref).failed))
    return;
  // Its loop is not what it was, and cannot be tried now. A loop ends as a whole.
  for (const CellRef member : order_.cycles().group_of(ref)) {
    if (!store_.cell(member).has(Cell::kBlocked)) continue;
    blocks_.unblock(member);
    delays_.delay(member, store_.cell(member));
  }
}

void Propagator::report_exports(Changes& changes) {
  for (const auto& [source, mirror, hops] : mirrors_reached_) {
    // A new node's values go with its links.
    const UndoLog::Node* touched = undo_.find(source);
    if (touched == nullptr || touched->change == kNil || touched->created) continue;
    changes.exports.push_back({touched->change, address_of(store_.info(mirror).id).space, hops});
  }
  recycle(mirrors_reached_);
  using Export = Changes::Export;
  std::vector<Export>& exports = changes.exports;
  std::sort(exports.begin(), exports.end(), [](const Export& a, const Export& b) {
    return std::tie(a.change, a.space, b.hops) < std::tie(b.change, b.space, a.hops);
  });
  const auto alike = [](const Export& a, const Export& b) {
    return a.change == b.change && a.space == b.space;
  };
  exports.erase(std::unique(exports.begin(), exports.end(), alike), exports.end());
}

void Propagator::assign(CellRef cell, Column& column, const Datum& value) {
  if (column.holds(cell.row, value)) return;
  undo_.save(cell, column);
  column.set(cell.row, value);
  changed(cell);
}

void Propagator::solve_cycle(CellRef cell, const WaveRules& rules) {
  Cycle& cycle = order_.cycles().of(cell);
  if (cycle.failed && store_.cell(cell).has(Cell::kBlocked) && !rules.retry_loops) {
    const UndoLog::Node* touched = undo_.find(cell.node());
    if (touched == nullptr || !touched->acted_on) return blocks_.disturb(cell);
  }

  const CycleSolver::Solution& solution = solver_.solve(cycle, rules.limits);
  counts_.evaluations += solution.evaluations;
  cycle.failed = !solution.loop.empty();
  if (cycle.failed) {
    counts_.loop_evaluations += solution.evaluations;
    blocks_.block(cycle.members, solution.loop);
  } else {
    // While dirty, the members are not queued again by each other's new values.
    for (const CellRef member : cycle.members) store_.cell(member).set(Cell::kDirty);
    for (size_t i = 0; i < cycle.members.size(); ++i) {
      blocks_.unblock(cycle.members[i]);
      assign(cycle.members[i], store_.column(cycle.members[i]), solution.values[i].datum());
    }
  }
  for (const CellRef member : cycle.members) {
    store_.cell(member).clear(Cell::kDirty);
    delays_.lift(member, store_.cell(member));
  }
}

void Propagator::abandon_wave() {
  repair_order();
  for (const CellRef cell : marked_) store_.cell(cell).clear(Cell::kDirty);
  recycle(marked_);
  recycle(mirrors_reached_);
}

}  // namespace freshet
