#pragma once

#include <string_view>

#include "scheduler/traces.h"

namespace freshet {

// Stored data depends on these two, so they may never change.
ShardId shard_of(std::string_view space, size_t shards);
uint64_t hash_of_node(std::string_view space, std::string_view id);

}  // namespace freshet
