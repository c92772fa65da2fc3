#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "scheduler/chain.h"

namespace freshet {

// Carries a chain's trails through one sealed transaction, along the fields that it changed.
class Trails {
 public:
  Trails(const Graph& graph, const std::string& space) : graph_(graph), space_(space) {}

  // `trails` end at fields of `start`. With `fresh`, its other changed fields begin their own.
  void follow(const Changes& changes, NodeRef start, const std::vector<Trail>& trails, bool fresh);

  // Empty if no trail has reached the cell.
  Trail to(CellRef cell) const;

 private:
  LoopMember member(CellRef cell) const;

  const Graph& graph_;
  const std::string& space_;
  std::map<uint64_t, Trail> starts_;
  std::map<uint64_t, CellRef> causes_;
};

// The cycle that the trail has just closed, if this is the place to block it. Of the fields at
// which a cycle enters a space, only the first by name is, so that one loop is blocked once.
std::optional<std::vector<LoopMember>> closed_cycle(const Trail& trail);

}  // namespace freshet
