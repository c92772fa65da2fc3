#pragma once

#include <chrono>
#include <cstdint>

#include "base/clock.h"
#include "stream/log/store_limits.h"

namespace freshet {

// The defaults suit real use. The simulator shrinks them, so that rare paths are common.
struct StreamTuning {
  // A member that is silent for this long has failed. A failover takes a little over twice this.
  Duration failure_timeout = std::chrono::milliseconds(600);
  // After this long its copies are made again on other members, if there are any to spare.
  Duration lost_after = std::chrono::minutes(5);
  // A member that has been back for this long becomes the appender of its share again.
  Duration rebalance_after = std::chrono::seconds(30);

  // Gateways refuse messages for a partition that has this much not yet synced on a majority.
  uint64_t window_bytes = 16 << 20;
  uint64_t catch_up_bytes = 1 << 20;  // in one reply
  StoreLimits store;
};

}  // namespace freshet
