#include "graph/propagator.h"

#include "base/scratch.h"

namespace freshet {

Propagator::Propagator(Store& store, UndoLog& undo, Blocks& blocks, WaveCounts& counts)
    : store_(store),
      undo_(undo),
      blocks_(blocks),
      counts_(counts),
      wiring_(store),
      order_(store, wiring_),
      solver_(store, wiring_, order_.cycles(), wide_) {}

void Propagator::mark(CellRef ref, Cell& cell) {
  if (cell.has(Cell::kDirty)) {
    ++counts_.merged;
    return;
  }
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

void Propagator::wake(const std::vector<Wire>& readers, Row row) {
  Wiring::follow(readers, row, [&](const Wire& wire, CellRef reader, EdgeId edge) {
    if (edge != kWithinNode && queue_.empty()) store_.prefetch(reader.node());
    Cell& cell = wire.column->cell(reader.row);
    if (cell.has(Cell::kWide) && edge != kWithinNode) {
      const Link& link = store_.link(reader.type, wire.opposite);
      wide_.touch(reader, wire.opposite, store_.slot_of(link, edge));
    }
    mark(reader, cell);
    return true;
  });
}

void Propagator::created(NodeRef node) {
  order_.created(node);
  mark_node(node);
}

void Propagator::changed(CellRef cell) { wake(wiring_.of(cell).readers, cell.row); }

void Propagator::changed(const EdgeRef& edge, FieldId field) {
  wiring_.for_edge_readers(edge, field, [&](const Store::End& end, CellRef reader) {
    if (store_.cell(reader).has(Cell::kWide)) {
      wide_.touch(reader, end.link, store_.slot_of(store_.link(reader.type, end.link), edge.id));
    }
    mark(reader);
  });
}

void Propagator::attached(const EdgeRef& edge) {
  order_.attached(edge);
  wiring_.for_edge_readers(edge, std::nullopt, [&](const Store::End& end, CellRef reader) {
    if (store_.cell(reader).has(Cell::kWide)) wide_.append(reader, end.link);
    mark(reader);
  });
}

void Propagator::detaching(const EdgeRef& edge) {
  order_.detached(edge);
  wiring_.for_edge_readers(edge, std::nullopt, [&](const Store::End& end, CellRef reader) {
    if (store_.cell(reader).has(Cell::kWide)) {
      wide_.remove(reader, end.link, store_.slot_of(store_.link(reader.type, end.link), edge.id));
    }
    mark(reader);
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
    if (cell.has(Cell::kCyclic)) {
      solve_cycle(ref, rules);
      continue;
    }
    if (cell.has(Cell::kBlocked)) blocks_.unblock(ref);
    ++counts_.evaluations;
    assign(ref, column, wiring_.of(ref).evaluator->evaluate(ref, cell, wide_));
  }
  in_wave_ = false;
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
  for (const CellRef member : cycle.members) store_.cell(member).clear(Cell::kDirty);
}

void Propagator::abandon_wave() {
  repair_order();
  for (const CellRef cell : marked_) store_.cell(cell).clear(Cell::kDirty);
  recycle(marked_);
}

}  // namespace freshet
