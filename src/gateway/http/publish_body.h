#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "stream/host/service.h"

namespace freshet {

inline constexpr size_t kMaxRequestMessages = 100'000;

// The body of a request to publish.
struct PublishBody {
  bool names_partition = false;
  std::vector<Publication> batches;  // in order; more than one if the messages are many bytes
};

Result<PublishBody> parse_publish(std::string_view stream, std::string_view body);

// Deals a body's messages to the partitions of their keys.
Result<std::vector<Publication>> route_by_key(PublishBody body, uint32_t partitions);

}  // namespace freshet
