#include "shard/frame.h"

#include "base/bytes.h"

namespace freshet {
namespace {

constexpr uint8_t kFrameFormat = 1;

enum RecordFlag : uint8_t {
  kOpensPart = 1,
  kClosesPart = 2,
  kInFirstPart = 4,
  kInLastPart = 8,
};

constexpr size_t kHeaderBytes = 3 + sizeof(Version);
constexpr size_t kBodyBytes = kMaxRecordBytes - kHeaderBytes;

size_t records_for(const Part& part) { return part.entries.size() / kBodyBytes + 1; }

}  // namespace

size_t Frame::bytes() const {
  size_t bytes = 0;
  for (const Part& part : parts) bytes += part.entries.size() + records_for(part) * kHeaderBytes;
  return bytes;
}

Status reserve_frame(Journal& journal, const Frame& frame) {
  size_t records = 0;
  for (const Part& part : frame.parts) records += records_for(part);
  return journal.reserve(records, frame.bytes());
}

Status append_frame(Journal& journal, Epoch epoch, Frame& frame) {
  std::string record;
  for (Part& part : frame.parts) {
    const size_t records = records_for(part);
    for (size_t i = 0; i < records; ++i) {
      const int flags = (i == 0 ? kOpensPart : 0) | (i + 1 == records ? kClosesPart : 0) |
                        (&part == &frame.parts.front() ? kInFirstPart : 0) |
                        (&part == &frame.parts.back() ? kInLastPart : 0);
      record.clear();
      put_fixed(record, kFrameFormat);
      put_fixed(record, frame.kind);
      put_fixed(record, static_cast<uint8_t>(flags));
      put_fixed(record, part.last_version);
      record.append(part.entries, i * kBodyBytes, kBodyBytes);
      FRESHET_ASSIGN(const Position position, journal.append(epoch, record));
      if (i == 0) part.begin = position;
      part.end = position + 1;
    }
  }
  return {};
}

Result<bool> PartReader::next(Found& found) {
  bool open = false;
  while (position_ < end_) {
    if (taken_ == records_.size()) {
      FRESHET_ASSIGN(records_, journal_.read(position_, read_ahead_bytes_));
      FRESHET_CHECK(!records_.empty());
      taken_ = 0;
    }
    const Position position = position_++;
    ByteReader reader(records_[taken_++]);
    if (const auto format = reader.fixed<uint8_t>(); format != kFrameFormat) {
      return fail(ErrorKind::kDamaged,
                  "record {} has frame format {}, and this version reads only format {}", position,
                  format, kFrameFormat);
    }
    found.kind = reader.fixed<FrameKind>();
    const auto flags = reader.fixed<uint8_t>();
    found.part.last_version = reader.fixed<Version>();
    if (!reader.ok() || found.kind > FrameKind::kSnapshotEnd) {
      return fail(ErrorKind::kDamaged, "record {} is not part of a frame", position);
    }
    if ((flags & kOpensPart) != 0) {
      open = true;
      found.part.begin = position;
      found.part.entries.clear();
    }
    found.part.entries.append(reader.rest());
    if (open && (flags & kClosesPart) != 0) {
      found.part.end = position_;
      found.first = (flags & kInFirstPart) != 0;
      found.last = (flags & kInLastPart) != 0;
      return true;
    }
  }
  return false;
}

}  // namespace freshet
