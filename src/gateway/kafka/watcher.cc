#include "gateway/kafka/watcher.h"

namespace freshet {

void PartitionWatcher::watch(Place place, const void* who, std::function<void()> wake) {
  if (!places_.contains(place)) poll(place);
  places_[place][who] = std::move(wake);
}

void PartitionWatcher::forget(Place place, const void* who) {
  if (const auto found = places_.find(place); found != places_.end()) found->second.erase(who);
}

void PartitionWatcher::poll(Place place) {
  const PageQuery query{.partition = place.first,
                        .from = place.second,
                        .payloads = false,
                        .max_bytes = 1,
                        .wait = Milliseconds(2000)};
  context_.read(query, [this, place](const Result<StreamPage>& page) {
    if (page.ok() && page->batches.empty() && !places_[place].empty()) return poll(place);
    const auto ended = places_.extract(place);
    for (const auto& [who, wake] : ended.mapped()) wake();
  });
}

}  // namespace freshet
