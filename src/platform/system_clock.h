#pragma once

#include <chrono>

#include "base/clock.h"

namespace freshet {

// The wall time at its start plus the time since, so that setting the machine's clock moves no
// deadline.
class SystemClock final : public Clock {
 public:
  Time now() const override {
    return std::chrono::floor<Duration>(wall_start_ + (std::chrono::steady_clock::now() - start_));
  }

 private:
  std::chrono::system_clock::time_point wall_start_ = std::chrono::system_clock::now();
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace freshet
