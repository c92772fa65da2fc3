#pragma once

#include <optional>

#include "agent/operation.h"
#include "base/clock.h"

namespace freshet {

struct ScriptLimits {
  Duration time = std::chrono::seconds(1);  // of the processor
  size_t memory_bytes = 64 << 20;
};

// One run of the script of the node's type.
struct ScriptJob {
  uint32_t shard = 0;
  uint64_t run = 0;  // tells its shard which run this is
  ScriptLimits limits;
  AgentInput input;
};

struct ScriptOutcome {
  uint64_t run = 0;
  AgentResult result;
  // The script looked into a link that was not loaded. It must run again with that link, and
  // `result` does not count.
  std::optional<LinkId> wants;
};

}  // namespace freshet
