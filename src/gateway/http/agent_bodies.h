#pragma once

#include <string_view>
#include <vector>

#include "shard/agent_messages.h"

// The bodies that external agents send.

namespace freshet {

struct LeaseBody {
  LeaseRequest request;
  Duration wait{};
};

Result<LeaseBody> parse_lease(std::string_view body);
Result<std::vector<AgentReport>> parse_results(std::string_view body);
Result<std::vector<AgentReport>> parse_renewals(std::string_view body);

}  // namespace freshet
