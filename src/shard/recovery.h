#pragma once

#include "shard/feed.h"
#include "shard/state.h"

namespace freshet {

// Where a snapshot lies in the journal.
struct Cut {
  Position begin = 0;
  Version last_version = 0;  // when it began
  Position end = 0;
};

struct Recovered {
  ShardState state;
  Feed feed;
  Position end = 0;
  Cut snapshot;  // the last whole one; only the feed reads what lies before it
  size_t snapshot_bytes = 0;
  size_t bytes_since = 0;  // of all else from there on
};

// Rebuilds a shard's state from the last whole snapshot and the frames after its start. It
// computes no formula: frames hold their values.
Result<Recovered> recover(ShardId shard, Journal& journal, WaveCounts& counts);

}  // namespace freshet
