#pragma once

#include <string_view>
#include <vector>

#include "graph/graph.h"
#include "model/action.h"

namespace freshet {

struct AppliedBatch {
  std::vector<NodeRef> nodes;  // each action's
  // The keys of the mirrors whose nodes are to be made if they are missing, sorted.
  std::vector<uint64_t> creatable;
  std::vector<size_t> for_agents;  // the actions that are only checked, and left for agents to run
};

// Checks each action and makes its edits in the graph's open transaction. After a failure the
// caller rolls that back. `space` is the graph's name.
Status apply_batch(Graph& graph, std::string_view space, const Batch& batch, AppliedBatch& applied);

}  // namespace freshet
