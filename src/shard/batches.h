#pragma once

#include "shard/desk.h"

// What clients ask a shard to change.

namespace freshet {

struct Applied {
  TraceId trace = 0;
  std::vector<std::pair<std::string, Version>> versions;
};

// A node that the batch acts on, and that is held under a token which its action lacks. A batch
// that has been applied already has none.
std::optional<std::string> find_obstacle(const Desk& desk, const std::string& space,
                                         const Write& write, Time now);

// The batch has no obstacle.
Result<Applied> apply_write(Desk& desk, const std::string& space, const Write& write, Time now);

Result<HoldAnswer> change_hold(Desk& desk, const std::string& space, const HoldRequest& request,
                               Time now);

}  // namespace freshet
