#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/disk.h"
#include "stream/log/ledger.h"
#include "stream/log/record.h"

namespace freshet {

struct RecordFile {
  LogPoint start;
  Time greatest_time;
};

// Bytes of one file, from the start of a record.
struct RecordsRange {
  PartitionId partition;
  std::string file;
  uint64_t offset = 0;  // in the file
  uint64_t bytes = 0;   // up to the end of the file's synced records
};

// The intact records at the start of the range: as many as fit in `max_bytes`, or else one.
LogRecords read_records(Disk& disk, const std::string& folder, const RecordsRange& range,
                        uint64_t max_bytes);

// The files that hold one log's records end to end, and a sparse index of them. It does no I/O.
class RecordFiles {
 public:
  RecordFiles(PartitionId partition, std::vector<RecordFile> files);

  const std::vector<RecordFile>& files() const { return files_; }
  std::string name(const RecordFile& file) const;

  // Takes in the log's next record, and says whether it starts a file.
  bool extend(const LogRecord& record, bool may_start_file);

  // These add what the disk must be told to `cuts`.
  void cut(uint64_t offset, std::vector<FileCut>& cuts);
  void trim(uint64_t offset, uint64_t log_end, std::vector<FileCut>& cuts);

  // Adds the write of a record, to the last of `writes` if it follows that.
  void place(const LogRecord& record, std::vector<RecordsWrite>& writes) const;
  RecordsRange range(uint64_t offset, uint64_t synced_end) const;

  // Remembers where a record starts, unless it knows a place a little before.
  void index(LogPoint point);
  // The last place that it knows at or before the message.
  LogPoint seek(uint64_t sequence) const;

 private:
  std::vector<RecordFile>::const_iterator holding(uint64_t offset) const;

  PartitionId partition_;
  std::vector<RecordFile> files_;
  std::vector<LogPoint> index_;  // sorted; has each file's start, and what was met since the start
};

}  // namespace freshet
