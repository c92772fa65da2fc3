#pragma once

#include <cstdint>
#include <string_view>

namespace freshet {

// The CRC-32C of `bytes`, or of earlier bytes and then these, given the earlier ones' CRC.
uint32_t crc32c(std::string_view bytes, uint32_t earlier = 0);

}  // namespace freshet
