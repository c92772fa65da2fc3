#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <span>
#include <vector>

#include "graph/store.h"

namespace freshet {

// Derived cells that all depend on each other: a strongly connected component, or one cell that
// reads itself.
struct Cycle {
  // One member reading another.
  struct Arc {
    uint32_t input;
    uint32_t reader;
    LinkId link;  // at the reader
    EdgeId edge;
  };

  std::vector<CellRef> members;  // by id, then by the field's name
  // By input, then by reader. The solver fills it; it is emptied when it no longer holds.
  std::vector<Arc> arcs;
  std::vector<uint32_t> flow;  // filled with the arcs: see Worklist
  bool failed = false;         // its last solving, with these members and arcs, did not converge
};

// The cycle of each cell that is marked kCyclic.
class Cycles {
 public:
  struct Place {
    uint32_t cycle;
    uint32_t member;
  };

  explicit Cycles(Store& store) : store_(store) {}

  Place place(CellRef cell) const { return places_.find(cell.key())->second; }
  // Valid until the next `add`.
  Cycle& of(CellRef cell) { return cycles_[place(cell).cycle]; }
  bool together(CellRef a, CellRef b) const;

  // The cell's cycle, or else the cell alone, in which case the span points to the argument.
  std::span<const CellRef> group_of(const CellRef& cell) {
    if (!store_.cell(cell).has(Cell::kCyclic)) return {&cell, 1};
    return of(cell).members;
  }

  std::vector<CellRef> all_members() const;

  void add(std::vector<CellRef> members);
  // Forgets the cell's cycle, if it has one.
  void dissolve(CellRef cell);

 private:
  Store& store_;
  std::vector<Cycle> cycles_;
  std::vector<uint32_t> free_;
  boost::unordered_flat_map<uint64_t, Place> places_;
};

}  // namespace freshet
