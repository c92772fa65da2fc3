#include "stream/log/segment_log.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "stream/log/block.h"

namespace freshet {
namespace {

// A segment doubles in size, in steps between these.
constexpr uint64_t kMinGrowthBytes = 16 << 10;
constexpr uint64_t kMaxGrowthBytes = 4 << 20;

// Keeps the sums of sizes far from overflow.
constexpr uint64_t kMaxReservation = uint64_t{1} << 40;

}  // namespace

Result<std::unique_ptr<SegmentLog>> SegmentLog::open(Disk& disk, const std::string& folder,
                                                     uint64_t segment_bytes) {
  FRESHET_ASSIGN(RecoveredLog recovered, recover_log(disk, folder));
  return std::make_unique<SegmentLog>(disk, folder, segment_bytes, std::move(recovered));
}

SegmentLog::SegmentLog(Disk& disk, std::string folder, uint64_t segment_bytes,
                       RecoveredLog recovered)
    : disk_(disk),
      folder_(std::move(folder)),
      segment_bytes_(segment_bytes),
      state_file_(std::move(recovered.state_file)),
      synced_(recovered.state),
      promise_(synced_.promise),
      last_epoch_(synced_.last_epoch),
      segments_(std::move(recovered.segments)),
      tail_file_(std::move(recovered.tail_file)),
      tail_file_bytes_(synced_.end.offset) {}

PartitionSequence SegmentLog::first() const {
  return segments_.empty() ? synced_.first : segments_.front().start().sequence;
}

Cursor SegmentLog::end() const { return segments_.empty() ? synced_.end : segments_.back().end(); }

Status SegmentLog::reserve(uint64_t entries, uint64_t payload_bytes) {
  if (entries > kMaxReservation || payload_bytes > kMaxReservation) {
    return fail(ErrorKind::kDiskFull, "{}: no room for {} entries of {} bytes in all", folder_,
                entries, payload_bytes);
  }
  const uint64_t room_bytes = entries * kMaxEntryOverheadBytes + payload_bytes;
  const uint64_t offset = end().offset;
  if (offset + room_bytes <= tail_file_bytes_) return {};

  // A reservation lies in one segment, however large, so its appends never need a new file.
  const bool tail_is_full = offset > kBlockBytes && offset + room_bytes > segment_bytes_;
  if (segments_.empty() || tail_is_full) return start_segment(room_bytes);
  FRESHET_ASSIGN(tail_file_bytes_, grow(*tail_file_, tail_file_bytes_, offset + room_bytes));
  return {};
}

Status SegmentLog::start_segment(uint64_t room_bytes) {
  SegmentHeader header{.number = segments_.empty() ? 1 : segments_.back().number() + 1,
                       .previous_bytes = end().offset,
                       .start = end()};
  header.start.offset = kBlockBytes;
  const std::string path = segment_path(folder_, header.number);
  FRESHET_ASSIGN(std::shared_ptr<File> file, disk_.create(path));
  const Result<uint64_t> size = grow(*file, 0, kBlockBytes + room_bytes);
  if (!size.ok()) {
    FRESHET_TRY(disk_.remove(path));
    return size.error();
  }
  if (tail_file_) tail_write().closes = true;
  tail_file_ = std::move(file);
  tail_file_bytes_ = *size;
  segments_.emplace_back(header.number, header.start);
  writes_.push_back({.file = tail_file_, .offset = 0, .bytes = encode_segment_header(header)});
  return {};
}

// Gives the file's new size.
Result<uint64_t> SegmentLog::grow(File& file, uint64_t size, uint64_t needed_size) const {
  const uint64_t step = std::clamp(size, kMinGrowthBytes, kMaxGrowthBytes);
  if (const uint64_t ample = std::min(size + step, segment_bytes_); ample > needed_size) {
    const Status allocated = file.allocate(ample);
    if (allocated.ok()) return ample;
    if (allocated.error().kind != ErrorKind::kDiskFull) return allocated.error();
  }
  FRESHET_TRY(file.allocate(needed_size));
  return needed_size;
}

SegmentWrite& SegmentLog::tail_write() {
  if (writes_.empty()) writes_.push_back({.file = tail_file_, .offset = end().offset});
  return writes_.back();
}

Status SegmentLog::append(const Entry& entry) {
  FRESHET_CHECK(entry.epoch >= last_epoch_);
  FRESHET_TRY(reserve(1, entry.message ? entry.message->payload.size() : 0));
  Cursor cursor = end();
  encode_entry(entry, cursor, tail_write().bytes);
  segments_.back().extend(cursor);
  last_epoch_ = entry.epoch;
  return {};
}

void SegmentLog::promise(Epoch epoch) {
  FRESHET_CHECK(epoch >= promise_);
  promise_ = epoch;
}

void SegmentLog::trim(PartitionSequence sequence) {
  while (segments_.size() > 1 && segments_[1].number() <= synced_.last_segment &&
         segments_[1].start().sequence <= sequence) {
    segments_.pop_front();
  }
}

bool SegmentLog::needs_flush() const {
  const bool trimmed = !segments_.empty() && segments_.front().number() != synced_.first_segment;
  return !writes_.empty() || trimmed || promise_ != synced_.promise;
}

Flush SegmentLog::begin_flush() {
  LogState after = synced_;
  ++after.generation;
  after.promise = promise_;
  after.last_epoch = last_epoch_;
  after.first = first();
  after.end = end();
  if (!segments_.empty()) {
    after.first_segment = segments_.front().number();
    after.last_segment = segments_.back().number();
  }
  return {.disk = &disk_,
          .folder = folder_,
          .writes = std::exchange(writes_, {}),
          .state_file = state_file_,
          .before = synced_,
          .after = after};
}

Result<SegmentReader> SegmentLog::read_near(PartitionSequence sequence,
                                            uint64_t wanted_bytes) const {
  FRESHET_CHECK(sequence >= first() && sequence < synced_.end.sequence);
  const auto starts_at = [](const Segment& each) { return each.start().sequence; };
  const Segment& segment = *std::prev(std::ranges::upper_bound(segments_, sequence, {}, starts_at));
  std::string path = segment_path(folder_, segment.number());
  std::shared_ptr<File> file = tail_file_;
  if (&segment != &segments_.back()) {
    FRESHET_ASSIGN(file, disk_.open(path));
  }
  const Cursor& until = segment.number() == synced_.last_segment ? synced_.end : segment.end();
  return SegmentReader(std::move(file), std::move(path), segment.seek(sequence), until.offset,
                       wanted_bytes);
}

}  // namespace freshet
