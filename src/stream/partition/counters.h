#pragma once

#include <cstdint>

namespace freshet {

// Since this member started.
struct StreamCounters {
  uint64_t messages_published = 0;  // through this gateway
  uint64_t messages_appended = 0;
  uint64_t messages_repeated = 0;     // dropped, since the log had them
  uint64_t batches_out_of_order = 0;  // dropped, since they would skip a producer's number
  uint64_t batches_dropped = 0;       // for want of an appender or of room
  uint64_t elections_claimed = 0;
  uint64_t epochs_opened = 0;
  uint64_t cuts = 0;
  uint64_t catch_up_bytes = 0;  // served to other copies
  uint64_t repairs = 0;
  uint64_t commits = 0;    // of the disk, each for all partitions that had changed
  uint64_t malformed = 0;  // messages from other members
};

}  // namespace freshet
