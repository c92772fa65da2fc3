#pragma once

#include "graph/cycle_solver.h"
#include "graph/testing/plain_graph.h"

namespace freshet {

struct Recomputed {
  std::set<PlainCell> blocked;  // these kept their old values
  size_t cycles = 0;
  size_t loops = 0;
};

// Computes every formula from scratch, by the rules in docs/engine.md and nothing else.
Recomputed recompute(PlainGraph& graph, const LoopLimits& limits);

}  // namespace freshet
