#pragma once

#include <cstdint>
#include <vector>

#include "stream/log/partition_log.h"
#include "stream/partition/messages.h"
#include "stream/partition/status.h"

namespace freshet {

// How far each ACK level reaches in one copy's log: rule 7 of docs/replication.md.
class Levels {
 public:
  explicit Levels(PartitionLog& log) : log_(log) {}

  // Also moves the log's settled point. `matched` says that the log is a prefix of the log of the
  // appender that it has promised.
  void count(const std::vector<CopyStatus>& others, bool matched);
  void cut(LogPoint point);

  // `copies` is the number that the stream should have.
  LogPoint visible(AckLevel level, uint32_t copies) const;

  // The log has the marker of its promised epoch, and that is settled.
  bool established() const;

 private:
  void count_placement(const Placement& placement, LogPoint limit,
                       const std::vector<CopyStatus>& others);

  PartitionLog& log_;
  // The furthest that levels 1, 2 and so on have reached.
  std::vector<LogPoint> held_;
  std::vector<LogPoint> synced_;
  LogPoint held_by_majority_;
};

}  // namespace freshet
