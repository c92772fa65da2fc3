#include "graph/order.h"

#include <algorithm>

#include "base/scratch.h"

namespace freshet {
namespace {

constexpr size_t kFirstShiftBudget = 8;
constexpr Rank kRankLimit = 1 << 30;

template <typename Visit>
void for_each_derived_cell(Store& store, const Wiring& wiring, const Visit& visit) {
  for (size_t number = 0; number < store.model().types.size(); ++number) {
    const auto type = static_cast<TypeId>(number);
    for (const FieldId field : wiring.derived_fields(type)) {
      for (Row row = 0; row < store.table(type).nodes.size(); ++row) {
        if (store.info({type, row}).life != NodeInfo::Life::kFree) visit(CellRef{type, field, row});
      }
    }
  }
}

// Roughly the work of ranking everything.
size_t whole_size(const Store& store, const Wiring& wiring) {
  size_t size = 0;
  for (size_t number = 0; number < store.model().types.size(); ++number) {
    const auto type = static_cast<TypeId>(number);
    const size_t rows = store.table(type).nodes.size();
    for (const FieldId field : wiring.derived_fields(type)) {
      size += rows;
      for (const Wire& wire : wiring.of(type, field).inputs) {
        size += wire.lists == nullptr ? rows
                                      : store.edges(store.link(type, wire.link).relation).attached;
      }
    }
  }
  return size;
}

constexpr auto kLaterRank = [](const auto& a, const auto& b) { return a.was > b.was; };

}  // namespace

Order::Order(Store& store, const Wiring& wiring)
    : store_(store), wiring_(wiring), cycles_(store), ranker_(store, wiring, cycles_) {
  rank_all();
}

template <typename Visit>
void Order::dependencies_of(const EdgeRef& edge, const Visit& visit) const {
  wiring_.for_edge_readers(edge, std::nullopt, [&](const Store::End& end, CellRef reader) {
    if (store_.cell(reader).has(Cell::kMirror)) return;
    for (const Wire& wire : wiring_.of(reader).inputs) {
      if (wire.lists != nullptr && wire.link == end.link) {
        visit(Dependency{{wire.type, wire.field, end.other.row}, reader});
      }
    }
  });
}

template <typename Visit>
void Order::follow(CellRef cell, Direction direction, const Visit& visit) const {
  if (direction == kLower && store_.cell(cell).has(Cell::kMirror)) return;
  const FieldWiring& wires = wiring_.of(cell);
  Wiring::follow(direction == kRaise ? wires.readers : wires.inputs, cell.row,
                 [&](const Wire& wire, CellRef far, EdgeId) {
                   const Cell& found = wire.column->cell(far.row);
                   return (direction == kRaise && found.has(Cell::kMirror)) || visit(far, found);
                 });
}

void Order::created(NodeRef node) {
  const std::vector<FieldId>& fields = wiring_.derived_fields(node.type);
  for (const FieldId field : fields) store_.cell({node.type, field, node.row}).set(Cell::kOpen);
  for (const FieldId field : fields) {
    highest_ = std::max(highest_, ranker_.rank_from({node.type, field, node.row}, work_));
  }
}

void Order::releasing(NodeRef node) {
  for (const FieldId field : wiring_.derived_fields(node.type)) {
    cycles_.dissolve({node.type, field, node.row});
  }
}

void Order::detached(const EdgeRef& edge) {
  dependencies_of(edge, [&](const Dependency& dependency) {
    if (cycles_.together(dependency.input, dependency.reader)) {
      cut_.push_back(cycles_.of(dependency.reader).members[0]);
    }
  });
}

void Order::repair_changes(std::vector<CellRef>& disturbed) {
  const size_t size = whole_size(store_, wiring_);
  const size_t give_up_at = work_ + size;

  std::vector<CellRef> region;
  for (const CellRef cell : cut_) {
    if (!store_.cell(cell).has(Cell::kCyclic)) continue;
    const std::vector<CellRef>& members = cycles_.of(cell).members;
    region.insert(region.end(), members.begin(), members.end());
    cycles_.dissolve(cell);
  }
  cut_.clear();
  disturbed.insert(disturbed.end(), region.begin(), region.end());
  regroup(region);

  for (const EdgeRef& edge : new_edges_) {
    if (!store_.is_attached(edge)) continue;
    dependencies_of(edge, [&](const Dependency& dependency) { unmet_.push_back(dependency); });
  }
  recycle(new_edges_);

  // Meeting one dependency may add others.
  size_t met = 0;
  while (met < unmet_.size() && work_ <= give_up_at) satisfy(Dependency(unmet_[met++]));
  // Shifts leave gaps between ranks, and the queue has a bucket for every rank.
  const bool sparse = static_cast<size_t>(highest_ - lowest_) > 2 * size + 64 ||
                      lowest_ < -kRankLimit || highest_ > kRankLimit;
  if (met < unmet_.size() || sparse) rank_all();
  recycle(unmet_);
}

void Order::satisfy(const Dependency& dependency) {
  if (store_.cell(dependency.input).rank < store_.cell(dependency.reader).rank) return;
  if (cycles_.together(dependency.input, dependency.reader)) {
    Cycle& cycle = cycles_.of(dependency.reader);
    cycle.arcs.clear();
    cycle.failed = false;
    return;
  }
  if (dependency.input == dependency.reader) return cycles_.add({dependency.reader});

  // Both ways in turn, so that the cost is that of the cheaper one.
  for (size_t budget = kFirstShiftBudget;; budget *= 4) {
    for (const Direction direction : {kLower, kRaise}) {
      const Shift outcome = shift(dependency, direction, budget);
      if (outcome == Shift::kCycle) merge(dependency, direction);
      if (outcome != Shift::kTooFar) return;
    }
  }
}

// Visits cells in the order of their old ranks, so each once. A cell is kOpen while it is in the
// frontier and kActive afterwards. Changes nothing unless it is done.
Order::Shift Order::shift(const Dependency& dependency, Direction direction, size_t budget) {
  const CellRef start = direction == kRaise ? dependency.reader : dependency.input;
  const CellRef fixed = direction == kRaise ? dependency.input : dependency.reader;
  const size_t stop_at = work_ + budget;
  Shift outcome = Shift::kDone;

  const auto push = [&](CellRef cell, Rank rank) {
    if (cycles_.group_of(cell).size() + work_ > stop_at) {
      outcome = Shift::kTooFar;
    } else if (cell == fixed || cycles_.together(cell, fixed)) {
      outcome = Shift::kCycle;
    } else {
      move_group(cell, rank, direction);
    }
  };

  push(start, store_.cell(fixed).rank + direction);
  while (!frontier_.empty() && outcome == Shift::kDone) {
    std::pop_heap(frontier_.begin(), frontier_.end(), kLaterRank);
    const Moved next = frontier_.back();
    frontier_.pop_back();
    const std::span<const CellRef> group = cycles_.group_of(next.cell);
    for (const CellRef member : group) store_.cell(member).set(Cell::kActive);
    const Rank needed = store_.cell(next.cell).rank + direction;
    for (size_t i = 0; i < group.size() && outcome == Shift::kDone; ++i) {
      follow(group[i], direction, [&](CellRef far, const Cell& cell) {
        if (++work_ > stop_at) outcome = Shift::kTooFar;
        // A dependency that was unmet already has its own turn to come.
        const bool was_met = cell.has(Cell::kOpen) || cell.rank * direction > next.was;
        if (was_met && !cell.has(Cell::kActive) && cell.rank * direction < needed * direction) {
          push(far, needed);
        }
        return outcome == Shift::kDone;
      });
    }
  }

  end_shift(outcome);
  return outcome;
}

void Order::end_shift(Shift outcome) {
  for (const Moved& moved : moved_) {
    Cell& cell = store_.cell(moved.cell);
    cell.clear(Cell::kOpen);
    cell.clear(Cell::kActive);
    if (outcome != Shift::kDone) cell.rank = moved.was;
    lowest_ = std::min(lowest_, cell.rank);
    highest_ = std::max(highest_, cell.rank);
  }
  moved_.clear();
  frontier_.clear();
}

void Order::move_group(CellRef cell, Rank rank, Direction direction) {
  const Cell& before = store_.cell(cell);
  const bool first_time = !before.has(Cell::kOpen);
  if (first_time) {
    frontier_.push_back({cell, before.rank * direction});
    std::push_heap(frontier_.begin(), frontier_.end(), kLaterRank);
  }
  for (const CellRef member : cycles_.group_of(cell)) {
    ++work_;
    Cell& target = store_.cell(member);
    if (first_time) moved_.push_back({member, target.rank});
    target.rank = rank;
    target.set(Cell::kOpen);
  }
}

// The dependency closes a cycle, whose cells all have ranks between those of its two ends.
void Order::merge(const Dependency& dependency, Direction direction) {
  const Rank low = store_.cell(dependency.reader).rank;
  const Rank high = store_.cell(dependency.input).rank;
  std::vector<CellRef> region;
  const auto include = [&](CellRef found) {
    Cell& cell = store_.cell(found);
    if (cell.has(Cell::kOpen) || cell.rank < low || cell.rank > high) return;
    cell.set(Cell::kOpen);
    region.push_back(found);
  };
  include(direction == kRaise ? dependency.reader : dependency.input);
  // NOLINTNEXTLINE(modernize-loop-convert): the region grows.
  for (size_t i = 0; i < region.size(); ++i) {
    const CellRef cell = region[i];
    follow(cell, direction, [&](CellRef far, const Cell&) {
      ++work_;
      include(far);
      return true;
    });
  }
  regroup(region);
}

// The region holds all of any cycle that it touches.
void Order::regroup(const std::vector<CellRef>& region) {
  for (const CellRef cell : region) {
    cycles_.dissolve(cell);
    store_.cell(cell).set(Cell::kOpen);
  }
  for (const CellRef cell : region) highest_ = std::max(highest_, ranker_.rank_from(cell, work_));
  for (const CellRef cell : region) {
    const Rank rank = store_.cell(cell).rank;
    follow(cell, kRaise, [&](CellRef far, const Cell& reader) {
      ++work_;
      if (reader.rank <= rank && !cycles_.together(cell, far)) {
        unmet_.push_back({cell, far});
      }
      return true;
    });
  }
}

void Order::rank_all() {
  lowest_ = highest_ = 0;
  for_each_derived_cell(store_, wiring_, [&](CellRef cell) {
    cycles_.dissolve(cell);
    store_.cell(cell).rank = 0;
    store_.cell(cell).set(Cell::kOpen);
  });
  for_each_derived_cell(store_, wiring_, [&](CellRef cell) {
    highest_ = std::max(highest_, ranker_.rank_from(cell, work_));
  });
}

void Order::check_invariants() {
  for_each_derived_cell(store_, wiring_, [&](CellRef reader) {
    const Cell& cell = store_.cell(reader);
    FRESHET_CHECK(!cell.has(Cell::kOpen) && !cell.has(Cell::kActive));
    FRESHET_CHECK(cell.rank >= lowest_ && cell.rank <= highest_);
    bool reads_own_cycle = false;
    follow(reader, kLower, [&](CellRef input, const Cell& found) {
      const bool together = cycles_.together(input, reader);
      const Rank rank = found.rank;
      FRESHET_CHECK(together ? rank == cell.rank : rank < cell.rank);
      reads_own_cycle = reads_own_cycle || together;
      return true;
    });
    FRESHET_CHECK(reads_own_cycle == cell.has(Cell::kCyclic));
  });
}

}  // namespace freshet
