#pragma once

#include <cstdint>
#include <string_view>

namespace freshet {

// The 32-bit MurmurHash2 with Kafka's seed.
uint32_t kafka_murmur2(std::string_view key);

// The partition that Kafka's own producer would choose.
inline uint32_t partition_of_key(std::string_view key, uint32_t partitions) {
  return (kafka_murmur2(key) & 0x7fffffffU) % partitions;
}

}  // namespace freshet
