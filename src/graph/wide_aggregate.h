#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>
#include <span>
#include <vector>

#include "graph/column.h"
#include "graph/fold.h"
#include "graph/refs.h"
#include "model/program.h"

namespace freshet {

// A list up to this long is read again whole, which is as quick as keeping state for it.
inline constexpr uint32_t kMaxNarrowWidth = 32;

// One aggregate of one node with a long list. It remembers each neighbour's term, in the list's
// own order, so that a changed neighbour costs O(1), or O(log n) for min and max.
class WideAggregate {
 public:
  // Every term starts touched. `registers` hold the invariants.
  WideAggregate(const Aggregate& aggregate, uint32_t width, std::span<const Datum> registers);

  LinkId link() const { return aggregate_.link; }
  // Whether the invariants are as they were, so that untouched terms still hold.
  bool still_holds(std::span<const Datum> registers) const;

  // These three follow the list.
  void touch(Slot slot);
  void append();
  void remove(Slot slot);

  // Asks `term_at(slot)` for each touched term. Text is valid until the next call.
  template <typename TermAt>
  Datum result(const TermAt& term_at) {
    for (const Slot slot : touched_) {
      if (slot >= terms_.size() || !terms_.cell(slot).has(Cell::kDirty)) continue;
      terms_.cell(slot).clear(Cell::kDirty);
      replace(slot, term_at(slot));
    }
    touched_.clear();
    const bool has_best = !winners_.empty() && winners_[1] != kNil;
    return totals_.result(has_best ? terms_.get(winners_[1]) : Datum{});
  }

 private:
  void replace(Slot slot, const Datum& term);
  Slot winner_of(size_t match) const;
  void replay_matches(Slot slot);
  void grow_tournament();

  const Aggregate& aggregate_;
  std::vector<Value> invariants_;
  Column terms_;  // a touched one is marked dirty
  std::vector<Slot> touched_;
  Totals totals_;
  // For min and max, a knock-out tournament: match 1 is the final, match m is between 2m and
  // 2m + 1, and the terms stand in for matches from size() on.
  std::vector<Slot> winners_;
};

// The wide aggregates of every cell that is marked kWide.
class WideAggregates {
 public:
  // By the aggregate's number in the cell's program; null while it is narrow.
  using OfCell = std::vector<std::unique_ptr<WideAggregate>>;

  OfCell& of(CellRef cell) { return cells_[cell.key()]; }
  void forget(CellRef cell) { cells_.erase(cell.key()); }

  // These pass on to each of the cell's aggregates over the link.
  void touch(CellRef cell, LinkId link, Slot slot);
  void append(CellRef cell, LinkId link);
  void remove(CellRef cell, LinkId link, Slot slot);

 private:
  template <typename Visit>
  void over_link(CellRef cell, LinkId link, const Visit& visit) {
    for (const std::unique_ptr<WideAggregate>& aggregate : of(cell)) {
      if (aggregate && aggregate->link() == link) visit(*aggregate);
    }
  }

  boost::unordered_flat_map<uint64_t, OfCell> cells_;
};

}  // namespace freshet
