#pragma once

#include <span>

#include "graph/graph.h"
#include "model/action.h"

namespace freshet {

// Runs one of the model's own actions with the payload given. Its formulas see every earlier
// edit, and none of its own settings.
Status run_declared_action(Graph& graph, NodeRef node, std::string_view name,
                           std::span<const Assignment> given);

}  // namespace freshet
