#include "stream/log/flush.h"

#include "stream/log/segment.h"

namespace freshet {
namespace {

Status write_segments(const Flush& flush) {
  for (const SegmentWrite& write : flush.writes) {
    if (!write.bytes.empty()) FRESHET_TRY(write.file->write(write.offset, write.bytes));
    if (write.closes) FRESHET_TRY(write.file->truncate(write.offset + write.bytes.size()));
  }
  return {};
}

Status sync_segments(const Flush& flush) {
  for (const SegmentWrite& write : flush.writes) {
    if (!write.bytes.empty()) FRESHET_TRY(write.file->sync());
  }
  if (flush.after.last_segment == flush.before.last_segment) return {};
  return flush.disk->sync_folder(flush.folder);
}

Status remove_trimmed(const Flush& flush) {
  for (uint64_t number = flush.before.first_segment; number < flush.after.first_segment; ++number) {
    FRESHET_TRY(flush.disk->remove(segment_path(flush.folder, number)));
  }
  return {};
}

}  // namespace

// The order keeps one rule through any crash: all that the state describes is on the disk.
std::optional<FlushFailure> Flush::run() const {
  if (const Status s = write_segments(*this); !s.ok()) return FlushFailure{s.error()};
  if (const Status s = sync_segments(*this); !s.ok()) return FlushFailure{s.error(), true};
  if (const Status s = write_state(*state_file, after); !s.ok()) return FlushFailure{s.error()};
  if (const Status s = state_file->sync(); !s.ok()) return FlushFailure{s.error(), true};
  if (const Status s = remove_trimmed(*this); !s.ok()) return FlushFailure{s.error()};
  return {};
}

}  // namespace freshet
