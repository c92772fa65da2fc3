#pragma once

#include <functional>
#include <memory>

#include "router/agent_router.h"
#include "router/shard_pool.h"

namespace freshet {

// `model` gives the one in force. The result and the shards may end in either order, once nothing
// calls it any more.
std::unique_ptr<AgentRouter> make_local_agents(ShardPool& shards, std::function<ModelPtr()> model);

}  // namespace freshet
