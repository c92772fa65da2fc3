#pragma once

#include "shard/desk.h"

// What clients see of a shard's pending work.

namespace freshet {

TraceView view_trace(const Desk& desk, TraceId trace);
std::vector<LoopView> view_loops(const Desk& desk);
std::vector<SpaceView> view_spaces(const Desk& desk);
// The hottest first.
std::vector<HotNode> view_hot_nodes(const Desk& desk, Time now);
// Adds what the graph does not know.
void add_flags(const Desk& desk, const std::string& space, Time now, std::span<NodeView> nodes);
void add_gauges(const Desk& desk, Time now, Stats& stats);

}  // namespace freshet
