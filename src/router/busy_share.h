#pragma once

#include <algorithm>

#include "base/clock.h"

namespace freshet {

// The share of recent time that a thread has spent working, from 0 to 1. A whole window of work
// makes it 1, and a whole window of rest makes it 0.
class BusyShare {
 public:
  static constexpr Duration kWindow = std::chrono::milliseconds(100);

  double value() const { return share_; }

  // Each accounts for the time since the last call of either.
  void worked_until(Time now) { move_toward(1, now); }
  void rested_until(Time now) { move_toward(0, now); }

 private:
  void move_toward(double target, Time now) {
    const double weight = std::chrono::duration<double>(now - last_) / kWindow;
    share_ += std::min(weight, 1.0) * (target - share_);
    last_ = now;
  }

  Time last_;
  double share_ = 0;
};

}  // namespace freshet
