#pragma once

#include <vector>

#include "graph/cycles.h"
#include "graph/wiring.h"
#include "graph/worklist.h"

namespace freshet {

struct LoopLimits {
  uint32_t changes = 1000;   // of one field in one solving, before it may be called a loop
  double tolerance = 1e-12;  // the relative move below which a number counts as still
};

// Solves a cycle from its fields' start values, so that the result has no memory.
class CycleSolver {
 public:
  struct Solution {
    std::vector<Value> values;  // by member, if it converged
    std::vector<CellRef> loop;  // otherwise, the members that keep changing each other
    size_t evaluations = 0;
  };

  CycleSolver(Store& store, const Wiring& wiring, Cycles& cycles, WideAggregates& wide)
      : store_(store), wiring_(wiring), cycles_(cycles), wide_(wide) {}

  // Iterates in the cells themselves, and leaves them as it found them.
  const Solution& solve(Cycle& cycle, const LoopLimits& limits);

 private:
  struct Member {
    Value old;
    uint32_t first_arc = 0;
    uint32_t changes = 0;
    uint32_t woken_by = kNil;  // the input that changed last
    uint32_t cause = kNil;     // the input that last changed it
    double peak = 0;           // its greatest size so far
  };

  void find_arcs();
  void find_flow();
  std::span<const Cycle::Arc> arcs_from(uint32_t member) const;
  void write(uint32_t member, const Datum& value);
  void iterate();
  bool step(uint32_t member);
  bool may_be_looping(uint32_t member) const;
  bool is_busy(uint32_t member) const { return members_[member].changes > busy_above_; }
  std::vector<uint32_t> cycle_of_causes(uint32_t from) const;
  void name_loop(std::vector<uint32_t> causes);

  Store& store_;
  const Wiring& wiring_;
  Cycles& cycles_;
  WideAggregates& wide_;

  // Of the solving under way.
  Cycle* cycle_ = nullptr;
  LoopLimits limits_;
  std::vector<Member> members_;
  Worklist worklist_;
  uint32_t busy_above_ = 0;  // changes
  Solution solution_;
};

}  // namespace freshet
