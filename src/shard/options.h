#pragma once

#include "base/clock.h"
#include "graph/cycle_solver.h"

namespace freshet {

struct ShardOptions {
  // A snapshot starts once the journal has grown by this much and by the last snapshot's size.
  size_t snapshot_after_bytes = 16 << 20;
  size_t snapshot_chunk_bytes = 256 << 10;
  // How long the journal before a snapshot stays, for readers of the feed who are behind.
  Duration feed_retention = std::chrono::minutes(1);
  // Of keys, and of the traces that their retries name.
  Duration key_retention = std::chrono::hours(24);
  Duration loop_block = std::chrono::seconds(10);
  LoopLimits loop_limits;
};

}  // namespace freshet
