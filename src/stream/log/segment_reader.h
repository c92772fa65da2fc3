#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/disk.h"
#include "base/result.h"
#include "stream/log/entry.h"

namespace freshet {

// Reads and checks the entries of one segment, from a cursor up to an offset that is synced. It
// shares only the file with its log, so it may run while the log is written.
class SegmentReader {
 public:
  // `wanted_bytes` is about how much the caller will read, and only sizes the buffer.
  SegmentReader(std::shared_ptr<File> file, std::string path, const Cursor& from, uint64_t end,
                uint64_t wanted_bytes);

  bool done() const { return cursor_.offset >= end_; }
  const Cursor& cursor() const { return cursor_; }

  // The payload is valid until the next call.
  Result<Entry> next();

 private:
  // Makes `unread_` at least this long.
  Status fill(size_t bytes);

  std::shared_ptr<File> file_;
  std::string path_;
  Cursor cursor_;
  uint64_t end_;
  size_t read_ahead_bytes_;
  std::unique_ptr<char[]> buffer_;
  size_t buffer_bytes_ = 0;
  std::string_view unread_;  // the bytes in the buffer from the cursor on
};

}  // namespace freshet
