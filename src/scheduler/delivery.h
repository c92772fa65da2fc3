#pragma once

#include <optional>
#include <string>

#include "graph/graph.h"
#include "scheduler/mail.h"

namespace freshet {

struct Delivery {
  std::optional<NodeRef> mirror;  // that took new values
  std::optional<EdgeRef> copy;    // of a link, which calls for an answer
  std::string refusal;            // why a link cannot be made
};

// Makes a letter's edits in the graph's open transaction. It skips what no longer fits: a node or
// link that has gone meanwhile, or a value from an older model, which its sender will send again.
Delivery deliver(Graph& graph, const Letter& letter);

}  // namespace freshet
