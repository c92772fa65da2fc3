#pragma once

#include "scheduler/work.h"

namespace freshet {

// Keeps a shard's pending work. The same news in the same order gives the same work and the same
// mail, which is how a restart rebuilds them.
class Agenda {
 public:
  // A batch's open trace has settled, or has met a loop.
  struct Turn {
    TraceId trace = 0;
    std::optional<Time> batch_began;  // only if it has settled
  };

  explicit Agenda(ShardId shard, Work work = {}) : shard_(shard), work_(std::move(work)) {
    for (const auto& [name, space] : work_.spaces) events_ += space.events.size();
  }

  const Work& work() const { return work_; }
  // An empty one if it has none.
  const SpaceWork& space(std::string_view name) const;
  const OpenTrace* find_open(TraceId trace) const;
  size_t events() const { return events_; }
  size_t unacknowledged_mail() const;

  // `trace` is the transaction's, or 0 if the news leaves nothing to wait for.
  void apply(const std::string& name, TraceId trace, WorkNews news, Time now);
  std::vector<Turn> take_turns() { return std::exchange(turns_, {}); }

  // These are not stored: a restart may bring back what they dropped, to no harm.
  void acknowledge(ShardId shard, uint64_t count);
  void forget_traces_up_to(TraceId last);
  // Drops holds that have run out, and spaces with no work.
  void tidy(Time now);

 private:
  void apply_events(SpaceWork& space, TraceId trace, WorkNews& news, OpenTrace& run);
  void apply_loops(SpaceWork& space, TraceId trace, WorkNews& news, OpenTrace& run);
  void add_names(const std::vector<TraceId>& traces, std::vector<TraceName>& names) const;
  void adopt(std::vector<TraceId>& waiters, OpenTrace& run) const;
  void tell(std::vector<TraceName> waiters, const LoopPtr& loop);

  ShardId shard_;
  Work work_;
  size_t events_ = 0;
  std::vector<Turn> turns_;
};

}  // namespace freshet
