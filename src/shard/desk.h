#pragma once

#include <map>
#include <queue>

#include "scheduler/retry_budget.h"
#include "scheduler/wave_gate.h"
#include "shard/frame_writer.h"
#include "shard/messages.h"
#include "shard/state.h"

namespace freshet {

// Loops are found by a scan, so those that fall due close together share one.
inline constexpr Duration kBetweenLoopRetries = std::chrono::milliseconds(100);

// What outlasts a shard's memory.
struct ShardContext {
  ShardId id = 0;
  size_t shards = 1;
  Journal& journal;
  Pace pace;
  WaveCounts counts;
  Stats stats;
};

// When to look at a node's event. The event itself has the last word, so a reminder may be stale.
struct Reminder {
  Time due;
  std::string space;
  std::string id;

  auto operator<=>(const Reminder&) const = default;
};

// All that a transaction works on.
struct Desk {
  Desk(ShardContext& shard_context, ShardState shard_state);

  // Makes a change to the work alone, unless the journal has no room for it.
  Status note(const std::string& space, WorkNews news, Time now);

  ShardContext& shard;
  ShardState state;
  FrameWriter frame;  // of the round

  std::priority_queue<Reminder, std::vector<Reminder>, std::greater<>> reminders;
  Time first_loop_retry = Time::min();  // no loop is due before it
  RetryBudget retry_budget;
  std::map<uint64_t, Time> hot_until;  // by the node's hash, for the metrics
};

}  // namespace freshet
