#pragma once

#include <deque>
#include <memory>
#include <string>

#include "base/disk.h"
#include "base/result.h"
#include "stream/log/log_state.h"
#include "stream/log/segment.h"

namespace freshet {

struct RecoveredLog {
  std::shared_ptr<File> state_file;
  LogState state;
  std::deque<Segment> segments;
  std::shared_ptr<File> tail_file;  // the last segment's, if there is one, with no room to spare
};

// Checks every synced byte of the log in `folder`, and only then drops all that is not synced.
// Makes an empty log if there is none. An existing log needs no free room.
Result<RecoveredLog> recover_log(Disk& disk, const std::string& folder);

}  // namespace freshet
