#include "stream/log/segment.h"

#include <algorithm>
#include <charconv>
#include <iterator>

#include "base/bytes.h"
#include "stream/log/block.h"

namespace freshet {
namespace {

constexpr std::string_view kSegmentMagic = "FRESHSEG";

std::string segment_name(uint64_t number) { return fmt::format("{:012}.segment", number); }

}  // namespace

std::string segment_path(const std::string& folder, uint64_t number) {
  return folder + "/" + segment_name(number);
}

std::optional<uint64_t> segment_number(std::string_view name) {
  uint64_t number = 0;
  std::from_chars(name.data(), name.data() + name.size(), number);
  if (name != segment_name(number)) return {};
  return number;
}

std::string encode_segment_header(const SegmentHeader& header) {
  std::string body;
  put_fixed(body, header.number);
  put_fixed(body, header.previous_bytes);
  put_cursor(body, header.start);
  return encode_block(kSegmentMagic, body);
}

Result<SegmentHeader> read_segment_header(File& file, const std::string& path, uint64_t number) {
  // Read in place: GCC 12 takes a short string that has been moved to be uninitialised.
  const Result<Block> block = read_block(file, path, 0, kSegmentMagic);
  FRESHET_TRY(block);
  if (block->body.empty()) return damage_at(path, 0, block->fault);
  ByteReader in(block->body);
  const SegmentHeader header{.number = in.fixed<uint64_t>(),
                             .previous_bytes = in.fixed<uint64_t>(),
                             .start = read_cursor(in)};
  if (header.number != number) {
    return damage_at(path, 0, fmt::format("the header is that of segment {}", header.number));
  }
  return header;
}

void Segment::extend(const Cursor& end) {
  end_ = end;
  if (end.offset - index_.back().offset >= kIndexStepBytes) index_.push_back(end);
}

const Cursor& Segment::seek(PartitionSequence sequence) const {
  FRESHET_CHECK(sequence >= start().sequence);
  return *std::prev(std::ranges::upper_bound(index_, sequence, {}, &Cursor::sequence));
}

}  // namespace freshet
