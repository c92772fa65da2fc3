#pragma once

#include <memory>
#include <optional>

#include "shard/compactor.h"
#include "shard/recovery.h"
#include "shard/transactor.h"

namespace freshet {

// A shard's memory, from the time that it was read from the journal until it must be discarded.
class Tenure {
 public:
  Tenure(ShardId shard, Journal& journal, Epoch epoch, Recovered recovered,
         const ShardOptions& options, WaveCounts& counts, Stats& stats, Time now);

  Epoch epoch() const { return epoch_; }
  // Of all that has been appended.
  Position end() const { return end_; }
  // Of the last round's frame. A snapshot's chunks show nothing new, so no answer waits for them.
  Position rounds_end() const { return unsynced_.empty() ? 0 : unsynced_.back().first; }
  const ShardState& state() const { return state_; }
  const Feed& feed() const { return feed_; }
  bool on_trial() const { return trial_.has_value(); }
  Transactor& transactor() { return transactor_; }
  // An empty one if nobody has written to the space.
  Graph& graph(std::string_view space);

  // After any of these fails, the tenure is void.

  // Appends the round's frame, if it has entries.
  Status write_frame();
  // Switches in memory, and finds room for the frame, whose size `needed_bytes` receives. Nothing
  // is appended until `adopt_model`.
  Status try_model(const NumberedModel& next, Time now, size_t& needed_bytes);
  Status adopt_model();
  // Ends a round: retries loops, writes the frame, goes on with a snapshot, and drops what has
  // expired. `durable` is how far the journal has come.
  Status end_round(Time now, Position durable);

  // When end_round next has work of its own.
  Time next_due() const {
    return trial_ ? Time::max() : std::min(transactor_.next_retry(), compactor_.next_due());
  }

 private:
  struct Trial {
    ModelPtr earlier;       // reads the frame's parts
    size_t first_part = 0;  // before this one
  };

  Status write_frame(const Trial& models);
  void appended(const Frame& frame);

  Journal& journal_;
  Epoch epoch_;
  const ShardOptions& options_;
  WaveCounts& counts_;
  Stats& stats_;
  ShardState state_;
  Feed feed_;
  Position end_;
  Transactor transactor_;
  Compactor compactor_;
  std::optional<Trial> trial_;
  std::unique_ptr<Graph> empty_graph_;
  std::deque<std::pair<Position, Version>> unsynced_;  // the end of each frame that is not durable
};

}  // namespace freshet
