#pragma once

#include <vector>

#include "graph/cycles.h"
#include "graph/wiring.h"

namespace freshet {

// Finds the cycles within a region of derived cells and ranks them, inputs first: Tarjan's
// algorithm, with its stack on the heap.
class ComponentRanker {
 public:
  ComponentRanker(Store& store, const Wiring& wiring, Cycles& cycles)
      : store_(store), wiring_(wiring), cycles_(cycles) {}

  // The region is the cells marked kOpen, none of which is in a known cycle. This ranks those
  // among them that `start` depends on, and clears their marks. A cell's rank only rises. Gives
  // the highest rank, and adds the number of dependencies that it looked at to `work`.
  Rank rank_from(CellRef start, size_t& work);

 private:
  // A cell whose component is not complete. Meanwhile its rank holds its place in `open_`.
  struct Pending {
    CellRef cell;
    Rank floor;
    bool reads_itself;
  };
  struct Visit {
    uint32_t place;
    uint32_t lowest_reached;
    uint32_t wire = 0;  // these two say which input is next
    Slot slot = 0;
  };

  void enter(CellRef cell);
  std::optional<CellRef> next_input(Visit& visit) const;
  void account(Visit& visit, CellRef input);
  Rank close_component(uint32_t first);

  Store& store_;
  const Wiring& wiring_;
  Cycles& cycles_;
  std::vector<Pending> open_;
  std::vector<Visit> path_;
};

}  // namespace freshet
