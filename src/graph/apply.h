#pragma once

#include <string_view>
#include <vector>

#include "graph/graph.h"
#include "model/action.h"

namespace freshet {

// Checks each action and makes its edits in the graph's open transaction. After a failure the
// caller rolls that back. `space` is the graph's name, and `nodes` receives each action's node.
Status apply_batch(Graph& graph, std::string_view space, const Batch& batch,
                   std::vector<NodeRef>& nodes);

}  // namespace freshet
