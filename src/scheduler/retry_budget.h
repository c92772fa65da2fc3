#pragma once

#include <algorithm>
#include <cstdint>

#include "base/clock.h"

namespace freshet {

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
