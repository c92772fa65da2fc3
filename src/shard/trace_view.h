#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "scheduler/loops.h"
#include "shard/messages.h"

namespace freshet {

using ShardId = uint32_t;

// A trace as clients know it.
struct TraceName {
  ShardId shard = 0;
  TraceId trace = 0;

  static std::optional<TraceName> parse(std::string_view text);
  std::string text() const { return std::to_string(shard) + "-" + std::to_string(trace); }
};

Error unknown_trace(std::string_view text);

LoopView view_loop(std::string_view space, const std::vector<LoopMember>& cycle, Time retry_at);

}  // namespace freshet
