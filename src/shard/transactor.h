#pragma once

#include "shard/frame_writer.h"
#include "shard/messages.h"
#include "shard/options.h"
#include "shard/state.h"
#include "shard/trace_view.h"

namespace freshet {

// Makes every change to a shard's state, and puts it in the round's frame. A change for which the
// journal has no room is undone.
class Transactor {
 public:
  Transactor(ShardId shard, ShardState& state, Journal& journal, const ShardOptions& options,
             WaveCounts& counts);

  FrameWriter& frame() { return frame_; }

  Result<WriteAnswer> write(const std::string& space, const Write& write, Time now);

  // Tries the loops that have waited long enough, or whose inputs have changed.
  void retry_loops(Time now);
  Time next_retry() const { return std::max(first_retry_, budget_.ready_at()); }

  // Drops whatever does not fit. It checks for no room and cannot be undone: if the frame does not
  // reach the journal, the state is void. Gives the first part that the new model reads.
  size_t switch_model(const NumberedModel& next, Time now);

  TraceView view_trace(TraceId trace) const;

 private:
  // A transaction that is in the frame, and not yet committed.
  struct Sealed {
    FrameWriter::Mark mark;
    TraceId trace = 0;
    Version last_version = 0;
    LoopNews news;
  };

  Result<WriteAnswer> apply(const std::string& name, Space& space, const Write& write,
                            KeyedBatch keyed, Time now);
  void begin(Graph& graph, Time now);
  Sealed seal(const std::string& name, Space& space, Time now);
  Status reserve_or_undo(Space& space, const Sealed& sealed);
  void commit(Space& space, Sealed sealed, Time now);
  void spend_on_loops(Time now);
  void retry(const std::string& name, Space& space, const Loop& loop, Time now);

  ShardId shard_;
  ShardState& state_;
  Journal& journal_;
  const ShardOptions& options_;
  WaveCounts& counts_;
  FrameWriter frame_;

  RetryBudget budget_;
  uint64_t loop_evaluations_paid_;
  Time first_retry_ = Time::min();  // no loop is due before it
  std::vector<NodeRef> nodes_;
};

}  // namespace freshet
