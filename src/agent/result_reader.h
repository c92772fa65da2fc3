#pragma once

#include <span>

#include "agent/operation.h"
#include "base/json_place.h"

namespace freshet {

// An action as in a batch, or {"do": "event", "node": ID}, with "after" and "toward" if it has
// them. "space" is the node's, but for link and unlink, where it is the target's as ever; there,
// "node_space" is the node's.
Result<StartedOperation> read_started_operation(const JsonPlace& place);

// Refuses checkpoints that wait on each other, and names them.
Status check_checkpoints(std::span<const StartedOperation> operations);

}  // namespace freshet
