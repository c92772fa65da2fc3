#include "shard/trace_view.h"

#include "base/text.h"

namespace freshet {

Error unknown_trace(std::string_view text) {
  return fail(ErrorKind::kUnknown, "there is no trace {}, or it has expired", quote(text));
}

LoopView view_loop(const LoopReport& loop) {
  LoopView view{.space = loop.cycle.at(0).space, .retry_at = loop.blocked_until};
  for (const LoopMember& member : loop.cycle)
    view.cycle.push_back({member.id, member.field, member.space});
  return view;
}

}  // namespace freshet
