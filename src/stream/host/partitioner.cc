#include "stream/host/partitioner.h"

#include "base/bytes.h"

namespace freshet {

uint32_t kafka_murmur2(std::string_view key) {
  constexpr uint32_t kSeed = 0x9747b28c;
  constexpr uint32_t kFactor = 0x5bd1e995;
  uint32_t hash = kSeed ^ static_cast<uint32_t>(key.size());
  ByteReader bytes(key);
  while (bytes.rest().size() >= sizeof(uint32_t)) {
    const uint32_t word = bytes.fixed<uint32_t>() * kFactor;
    hash = (hash * kFactor) ^ ((word ^ (word >> 24)) * kFactor);
  }
  if (!bytes.done()) {
    uint32_t tail = 0;
    std::memcpy(&tail, bytes.rest().data(), bytes.rest().size());
    hash = (hash ^ tail) * kFactor;
  }
  hash = (hash ^ (hash >> 13)) * kFactor;
  return hash ^ (hash >> 15);
}

}  // namespace freshet
