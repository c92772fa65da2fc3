#pragma once

#include "shard/feed.h"
#include "shard/state.h"

namespace freshet {

struct Recovered {
  ShardState state;
  Feed feed;
  Position end = 0;
  Position snapshot_begin = 0;  // nothing before it is needed
  size_t snapshot_bytes = 0;
  size_t bytes_since = 0;  // of all else from there on
};

// Rebuilds a shard's state from the last whole snapshot and the frames after its start. It
// computes no formula: frames hold their values.
Result<Recovered> recover(ShardId shard, Journal& journal, WaveCounts& counts);

}  // namespace freshet
