#pragma once

#include "shard/agent_messages.h"
#include "shard/desk.h"

// What operators see of agents' work, and what they can do about its failures.

namespace freshet {

// One for each of the model's, in the order of the file.
std::vector<AgentStats> view_agents(const Desk& desk, Time now);
std::vector<FailureView> view_failures(const Desk& desk, const FailureQuery& query);
TraceWork view_trace_work(Desk& desk, TraceName trace);

// Gives the trace of the retry or the dismissal.
Result<TraceId> resolve_failure(Desk& desk, const FailureRequest& request, Time now);

}  // namespace freshet
