#pragma once

#include <chrono>

namespace freshet {

using Duration = std::chrono::microseconds;
using Time = std::chrono::sys_time<Duration>;

class Clock {
 public:
  virtual ~Clock() = default;

  // Wall time that never goes back while the process runs. Safe to call from any thread.
  virtual Time now() const = 0;
};

}  // namespace freshet
