#pragma once

#include <functional>
#include <map>
#include <set>

#include "base/result.h"
#include "scheduler/traces.h"

namespace freshet {

// Answers that wait for their traces to settle, each up to a deadline.
class Awaiting {
 public:
  // Given an error if the shard's memory is lost.
  using Answer = std::function<void(const Error* lost)>;

  bool empty() const { return answers_.empty(); }

  void add(TraceId trace, Time deadline, Answer answer) {
    const Key key{trace, next_++};
    answers_.emplace(key, std::pair(deadline, std::move(answer)));
    deadlines_.emplace(deadline, key);
  }

  void release(TraceId trace) {
    for (auto at = answers_.lower_bound({trace, 0});
         at != answers_.end() && at->first.first == trace;) {
      give((at++)->first, nullptr);
    }
  }
  void release_until(Time now, const Error* lost = nullptr) {
    while (!deadlines_.empty() && deadlines_.begin()->first <= now)
      give(deadlines_.begin()->second, lost);
  }

  Time next_due() const { return deadlines_.empty() ? Time::max() : deadlines_.begin()->first; }

 private:
  using Key = std::pair<TraceId, uint64_t>;

  void give(Key key, const Error* lost) {
    const auto entry = answers_.extract(key);
    deadlines_.erase({entry.mapped().first, key});
    entry.mapped().second(lost);
  }

  uint64_t next_ = 0;
  std::map<Key, std::pair<Time, Answer>> answers_;
  std::set<std::pair<Time, Key>> deadlines_;
};

}  // namespace freshet
