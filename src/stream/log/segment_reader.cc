#include "stream/log/segment_reader.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "stream/log/block.h"
#include "stream/log/segment.h"

namespace freshet {
namespace {

// Small enough to be checked and copied while it is still in the processor's cache.
constexpr uint64_t kMaxReadAheadBytes = 128 << 10;

}  // namespace

SegmentReader::SegmentReader(std::shared_ptr<File> file, std::string path, const Cursor& from,
                             uint64_t end, uint64_t wanted_bytes)
    : file_(std::move(file)),
      path_(std::move(path)),
      cursor_(from),
      end_(end),
      read_ahead_bytes_(std::min(wanted_bytes, kMaxReadAheadBytes) + Segment::kIndexStepBytes) {}

Result<Entry> SegmentReader::next() {
  FRESHET_CHECK(!done());
  FRESHET_TRY(fill(kEntryPrefixBytes));
  const size_t size = stored_entry_bytes(unread_);
  if (size > kMaxPayloadBytes + kMaxEntryOverheadBytes) {
    return damage_at(path_, cursor_.offset, "an entry's size is impossible");
  }
  FRESHET_TRY(fill(size));
  const std::optional<Entry> entry = decode_entry(unread_.substr(0, size), cursor_);
  if (!entry) return damage_at(path_, cursor_.offset, "an entry's checksum does not match");
  unread_.remove_prefix(size);
  return *entry;
}

Status SegmentReader::fill(size_t bytes) {
  if (unread_.size() >= bytes) return {};
  const uint64_t left = end_ - cursor_.offset;
  if (bytes > left) return damage_at(path_, cursor_.offset, "an entry runs past the synced end");

  const size_t size = std::min<uint64_t>(std::max(bytes, read_ahead_bytes_), left);
  if (size > buffer_bytes_) {
    buffer_ = std::make_unique_for_overwrite<char[]>(size);
    buffer_bytes_ = size;
  }
  unread_ = {};
  FRESHET_ASSIGN(const size_t got, file_->read(cursor_.offset, {buffer_.get(), size}));
  if (got < bytes) {
    return damage_at(path_, cursor_.offset,
                     fmt::format("the file is cut short, and {} bytes were synced", end_));
  }
  unread_ = {buffer_.get(), got};
  return {};
}

}  // namespace freshet
