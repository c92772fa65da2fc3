#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/clock.h"
#include "graph/changes.h"
#include "graph/store.h"
#include "scheduler/traces.h"

namespace freshet {

struct LoopMember {
  std::string id;
  std::string field;

  bool operator==(const LoopMember&) const = default;
};

// A blocked cycle, by names, so that it outlasts a restart.
struct Loop {
  LoopId id = 0;
  std::vector<LoopMember> cycle;
  uint32_t lifts = 0;  // how often its block has run out
  Time blocked_until;
  bool disturbed = false;       // an input has changed since it was last tried
  std::vector<TraceId> traces;  // that wait for it, in order
};

// What one transaction did to the loops of its space.
struct LoopNews {
  struct Began {
    Loop loop;
    std::vector<LoopId> replaces;
  };

  std::vector<Began> began;
  std::vector<LoopId> ended;
  std::vector<LoopId> disturbed;

  bool empty() const { return began.empty() && ended.empty() && disturbed.empty(); }
};

// The loops of one space, and the traces that they keep open.
class Loops {
 public:
  const std::map<LoopId, Loop>& all() const { return loops_; }

  // The news of a sealed transaction. A block lasts `first_block`, and twice as long each time
  // that it runs out, up to a limit.
  LoopNews news_of(const Changes& changes, const Store& store, Time now,
                   Duration first_block) const;

  // `trace` now waits for the loops that it began or disturbed; 0 stands for no trace.
  void apply(LoopNews news, TraceId trace);

  // A loop that the trace waits for, or null.
  const Loop* blocking(TraceId trace) const;
  void forget_traces_up_to(TraceId last);

 private:
  std::map<LoopId, Loop> loops_;
};

// A token bucket of evaluations for trying blocked cycles again, so that runaway loops take a
// small share of a shard's time however many there are and however often their inputs change.
class RetryBudget {
 public:
  // When it next allows a try.
  Time ready_at() const { return full_at_ - kBurst; }
  bool allows(Time now) const { return now >= ready_at(); }
  void spend(uint64_t evaluations, Time now) {
    const Duration cost = kEach * static_cast<int64_t>(evaluations);
    full_at_ = std::min(std::max(full_at_, now) + cost, now + kBurst + kMostDebt);
  }

 private:
  // An evaluation takes some tens of nanoseconds.
  static constexpr Duration kEach{2};
  static constexpr Duration kBurst = std::chrono::seconds(1);

  // Tries that an action forces go past the budget, and must not make other loops wait for long.
  static constexpr Duration kMostDebt = std::chrono::seconds(5);

  Time full_at_;
};

}  // namespace freshet
