#pragma once

#include <span>

#include "agent/operation.h"
#include "shard/transaction.h"

// Turns the operations of an agent's result into a plan.

namespace freshet {

// The limits that end operations which start operations without end.
Status check_offspring(const Desk& desk, const Chain& chain, size_t count);
void count_offspring(Desk& desk, const Chain& chain, size_t count, Time now);

// `author` is the agent's node, with what it was doing in place of a field.
Plan make_plan(const Transaction& transaction, ShardId shard, const LoopMember& author,
               std::span<const StartedOperation> started);

}  // namespace freshet
