#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/disk.h"
#include "base/result.h"
#include "stream/log/log_state.h"

namespace freshet {

// Bytes on their way to one segment.
struct SegmentWrite {
  std::shared_ptr<File> file;
  uint64_t offset = 0;
  std::string bytes;
  bool closes = false;  // the segment ends with them, and gives back its spare room
};

struct FlushFailure {
  Error error;
  // After a failed write, the log can be opened again. After a failed sync nothing that is read
  // back can be trusted, and the process must stop.
  bool in_sync = false;
};

// The disk work of one group commit. It shares only files with its log, so it may run on another
// thread while the log takes more entries.
struct Flush {
  Disk* disk = nullptr;
  std::string folder;
  std::vector<SegmentWrite> writes;
  std::shared_ptr<File> state_file;
  LogState before;
  LogState after;

  std::optional<FlushFailure> run() const;
};

}  // namespace freshet
