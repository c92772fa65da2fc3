#include "stream/log/entry.h"

#include <cstring>

#include "base/bytes.h"
#include "base/check.h"
#include "base/crc32c.h"

namespace freshet {
namespace {

enum class EntryKind : uint8_t { kMarker = 1, kMessage = 2 };

constexpr size_t kChecksumBytes = sizeof(uint32_t);

template <typename Sequence>
void put_coordinate(std::string& out, Coordinate<Sequence> coordinate) {
  put_varint(out, coordinate.id);
  put_varint(out, static_cast<uint64_t>(coordinate.sequence));
}

template <typename Sequence>
Coordinate<Sequence> read_coordinate(ByteReader& in) {
  return {.id = in.varint(), .sequence = Sequence{in.varint()}};
}

// Each checksum goes on from the last, so an intact entry fails anywhere but behind the very
// entries that it was written behind.
uint32_t chained_checksum(std::string_view stored, const Cursor& cursor) {
  return crc32c(stored.substr(kChecksumBytes), cursor.checksum);
}

void pass_entry(Cursor& cursor, const Entry& entry, size_t bytes, uint32_t checksum) {
  cursor.offset += bytes;
  ++cursor.length;
  cursor.checksum = checksum;
  if (entry.message) {
    cursor.sequence = PartitionSequence{static_cast<uint64_t>(cursor.sequence) + 1};
  }
}

}  // namespace

void encode_entry(const Entry& entry, Cursor& cursor, std::string& out) {
  const size_t start = out.size();
  out.append(kEntryPrefixBytes, '\0');
  put_fixed(out, entry.message ? EntryKind::kMessage : EntryKind::kMarker);
  put_varint(out, entry.epoch.counter);
  put_varint(out, entry.epoch.claimant);
  if (const std::optional<Message>& message = entry.message) {
    FRESHET_CHECK(message->partition.sequence == cursor.sequence);
    FRESHET_CHECK(message->payload.size() <= kMaxPayloadBytes);
    put_coordinate(out, message->producer);
    put_coordinate(out, message->lane);
    put_coordinate(out, message->partition);
    out.append(message->payload);
  }
  const auto size = static_cast<uint32_t>(out.size() - start);
  std::memcpy(&out[start + kChecksumBytes], &size, sizeof size);
  const uint32_t checksum = chained_checksum(std::string_view(out).substr(start), cursor);
  std::memcpy(&out[start], &checksum, sizeof checksum);
  pass_entry(cursor, entry, size, checksum);
}

size_t stored_entry_bytes(std::string_view prefix) {
  return ByteReader(prefix.substr(kChecksumBytes)).fixed<uint32_t>();
}

std::optional<Entry> decode_entry(std::string_view bytes, Cursor& cursor) {
  ByteReader in(bytes);
  const auto checksum = in.fixed<uint32_t>();
  const auto size = in.fixed<uint32_t>();
  if (!in.ok() || size != bytes.size() || checksum != chained_checksum(bytes, cursor)) return {};

  const auto kind = in.fixed<EntryKind>();
  Entry entry{.epoch = {.counter = in.varint(), .claimant = in.varint()}};
  if (kind == EntryKind::kMessage) {
    entry.message = Message{.producer = read_coordinate<ProducerSequence>(in),
                            .lane = read_coordinate<LaneSequence>(in),
                            .partition = read_coordinate<PartitionSequence>(in),
                            .payload = in.rest()};
    if (entry.message->partition.sequence != cursor.sequence) return {};
  } else if (kind != EntryKind::kMarker) {
    return {};
  }
  if (!in.ok()) return {};
  pass_entry(cursor, entry, size, checksum);
  return entry;
}

}  // namespace freshet
