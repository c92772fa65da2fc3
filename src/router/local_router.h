#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/result.h"
#include "router/router.h"

namespace freshet {

struct LocalOptions {
  std::string data;              // the folder, made if it is missing
  std::optional<size_t> shards;  // fixed when the folder is made
  // A snapshot starts once the journal has grown by this much and by the last snapshot's size.
  size_t snapshot_after_bytes = 16 << 20;
  // How long the journal before a snapshot stays, for readers of the feed who are behind.
  Duration feed_retention = std::chrono::minutes(1);
  // Whether the container's CPU pressure counts as load.
  bool measure_pressure = true;
};

// Locks the data folder, starts a thread for each shard, and returns once all have loaded. Ending
// the router answers what it has accepted, and then stops the threads.
Result<std::unique_ptr<Router>> open_local_router(const LocalOptions& options);

}  // namespace freshet
