#include "shard/placement.h"

#include <xxhash.h>

namespace freshet {

ShardId shard_of(std::string_view space, size_t shards) {
  return static_cast<ShardId>(XXH3_64bits(space.data(), space.size()) % shards);
}

uint64_t hash_of_node(std::string_view space, std::string_view id) {
  return XXH3_64bits_withSeed(id.data(), id.size(), XXH3_64bits(space.data(), space.size()));
}

}  // namespace freshet
