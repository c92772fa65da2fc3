#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace freshet {

// Numbered as in a Kafka batch.
enum class Compression : uint8_t { kNone, kGzip, kSnappy, kLz4, kZstd };

// Replaces `out`. Fails with kDamaged, or with kTooLarge as soon as it passes `most_bytes`.
Status decompress(Compression codec, std::string_view bytes, size_t most_bytes, std::string& out);

}  // namespace freshet
