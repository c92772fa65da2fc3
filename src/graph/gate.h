#pragma once

#include <cstdint>
#include <span>

#include "graph/refs.h"

namespace freshet {

// Lets the scheduler cut a wave. A cell that it delays keeps its value, and is pending until a
// later wave computes it.
class Gate {
 public:
  virtual ~Gate() = default;

  // `hops` counts the links that the wave has crossed to reach the node.
  virtual bool delays(NodeRef node, uint32_t hops) = 0;

  // A cycle is solved as one step, so it may have to wait at `node` for another of its members.
  virtual bool delays_cycle(NodeRef node, std::span<const CellRef> members) = 0;
};

}  // namespace freshet
