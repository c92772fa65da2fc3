#pragma once

#include <deque>
#include <optional>

#include "shard/feed.h"
#include "shard/options.h"
#include "shard/snapshot.h"

namespace freshet {

// Keeps the journal in proportion to the state: it decides when to snapshot, paces the chunks, and
// trims what they replace.
class Compactor {
 public:
  Compactor(const ShardOptions& options, size_t snapshot_bytes, size_t bytes_since)
      : options_(options), snapshot_bytes_(snapshot_bytes), bytes_since_(bytes_since) {}

  void round_written(size_t bytes);
  void model_changed() { snapshot_.reset(); }

  // Between rounds. Gives the frame that it has appended, if any.
  Result<std::optional<Frame>> advance(const ShardState& state, Journal& journal, Epoch epoch,
                                       Position durable, Time now);
  // Says whether a snapshot has just become whole.
  bool trim(Journal& journal, Feed& feed, Position durable, Time now);

  // When it has work that no progress of the journal will announce.
  Time next_due() const;

 private:
  struct Cut {
    Position begin = 0;
    Version last_version = 0;
    Position end = 0;
    std::optional<Time> due;  // set once the end is durable
  };

  const ShardOptions& options_;
  size_t snapshot_bytes_;
  size_t bytes_since_;  // of rounds, since the last whole snapshot began

  std::optional<Snapshot> snapshot_;
  Cut cut_;                  // of that snapshot
  size_t written_ = 0;       // of that snapshot
  size_t bytes_before_ = 0;  // bytes_since_ when it began
  size_t owed_ = 0;          // rounds' bytes since its last chunk, which the next must match
  std::optional<Time> paused_until_;
  std::deque<Cut> cuts_;
};

}  // namespace freshet
