#include "shard/agent_messages.h"

#include "base/text.h"

namespace freshet {

Error lease_has_ended(const AgentReport& report) {
  return fail(ErrorKind::kConflict,
              "the operation {} has no lease {}: that has been answered or has run out, or the "
              "node, the model or the server has changed since. If the operation is still open, it "
              "will come again",
              quote(report.id), quote(report.lease));
}

Error unknown_failure(std::string_view agent, std::string_view id) {
  return fail(ErrorKind::kUnknown, "the agent {} has no failed operation {}", quote(agent),
              quote(id));
}

}  // namespace freshet
