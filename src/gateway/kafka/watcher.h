#pragma once

#include <functional>
#include <map>
#include <utility>

#include "gateway/kafka/context.h"

namespace freshet {

// Tells waiting fetches when a partition has something new. A read of the streams cannot be
// called off, so fetches that wait at one place share one, however often they come and go.
class PartitionWatcher {
 public:
  using Place = std::pair<PartitionId, uint64_t>;

  explicit PartitionWatcher(KafkaContext& context) : context_(context) {}

  // Calls `wake` once the message at the place is visible, or the partition cannot be read.
  void watch(Place place, const void* who, std::function<void()> wake);
  void forget(Place place, const void* who);

 private:
  void poll(Place place);

  KafkaContext& context_;
  std::map<Place, std::map<const void*, std::function<void()>>> places_;  // each has one read
};

}  // namespace freshet
