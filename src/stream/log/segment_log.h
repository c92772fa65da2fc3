#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "base/disk.h"
#include "base/result.h"
#include "stream/log/entry.h"
#include "stream/log/flush.h"
#include "stream/log/log_state.h"
#include "stream/log/recovery.h"
#include "stream/log/segment.h"
#include "stream/log/segment_reader.h"

namespace freshet {

// One copy of a partition's log, in one folder. docs/storage.md has the format.
//
// Changes gather in memory until a Flush takes them to the disk. One thread at a time may call the
// log; the Flush and the readers that it hands out may run on others meanwhile.
class SegmentLog {
 public:
  // Recovers the log or makes it. kDamaged names the file and offset, and changes nothing.
  static Result<std::unique_ptr<SegmentLog>> open(Disk& disk, const std::string& folder,
                                                  uint64_t segment_bytes);

  SegmentLog(Disk& disk, std::string folder, uint64_t segment_bytes, RecoveredLog recovered);

  // What a crash now would leave, at the least.
  const LogState& synced() const { return synced_; }

  // These count what is not yet synced too.
  PartitionSequence first() const;
  Cursor end() const;
  Epoch last_epoch() const { return last_epoch_; }

  // Makes sure that so many more entries, with so much payload in all, can be appended. It touches
  // the disk only when the room that is allocated runs out.
  Status reserve(uint64_t entries, uint64_t payload_bytes);

  // A message has the sequence of end(), and no entry has an earlier epoch than the one before.
  // Fails only for lack of room that was not reserved, and then changes nothing.
  Status append(const Entry& entry);

  void promise(Epoch epoch);

  // Drops the whole segments that hold only synced messages before `sequence`.
  void trim(PartitionSequence sequence);

  bool needs_flush() const;

  // Takes all changes so far. The caller runs the Flush and finishes it before it begins another.
  // If one with entries or a trim fails, the log may only be read, until it is opened again.
  Flush begin_flush();
  void finish_flush(const Flush& flush) { synced_ = flush.after; }

  // Reads from a little before a synced message that is kept, to the synced end of its segment.
  Result<SegmentReader> read_near(PartitionSequence sequence, uint64_t wanted_bytes) const;

 private:
  Status start_segment(uint64_t room_bytes);
  Result<uint64_t> grow(File& file, uint64_t size, uint64_t needed_size) const;
  SegmentWrite& tail_write();

  Disk& disk_;
  std::string folder_;
  uint64_t segment_bytes_;
  std::shared_ptr<File> state_file_;
  LogState synced_;
  Epoch promise_;
  Epoch last_epoch_;
  std::deque<Segment> segments_;     // empty only before the first reservation
  std::shared_ptr<File> tail_file_;  // the only segment that is kept open
  uint64_t tail_file_bytes_;
  std::vector<SegmentWrite> writes_;  // the last one, if any, is to the tail
};

}  // namespace freshet
