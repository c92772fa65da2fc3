#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/disk.h"
#include "base/result.h"
#include "stream/log/entry.h"

namespace freshet {

std::string segment_path(const std::string& folder, uint64_t number);

// The number of the segment with this file name, if it is one.
std::optional<uint64_t> segment_number(std::string_view name);

struct SegmentHeader {
  uint64_t number = 0;
  uint64_t previous_bytes = 0;  // where the entries of the segment before this one end
  Cursor start;
};

std::string encode_segment_header(const SegmentHeader& header);
Result<SegmentHeader> read_segment_header(File& file, const std::string& path, uint64_t number);

// What is kept in memory of one segment: its ends, and a sparse index of the places between.
class Segment {
 public:
  // A read starts at most about this far before the message that it wants.
  static constexpr uint64_t kIndexStepBytes = 8 << 10;

  Segment(uint64_t number, const Cursor& start) : number_(number), index_{start}, end_(start) {}

  uint64_t number() const { return number_; }
  const Cursor& start() const { return index_.front(); }
  const Cursor& end() const { return end_; }

  // Takes in one more entry, which ends at `end`.
  void extend(const Cursor& end);

  // The last indexed place before the message with this sequence.
  const Cursor& seek(PartitionSequence sequence) const;

 private:
  uint64_t number_;
  std::vector<Cursor> index_;
  Cursor end_;
};

}  // namespace freshet
