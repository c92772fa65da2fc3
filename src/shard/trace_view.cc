#include "shard/trace_view.h"

#include <charconv>

#include "base/text.h"

namespace freshet {

std::optional<TraceName> TraceName::parse(std::string_view text) {
  const size_t dash = text.find('-');
  if (dash == std::string_view::npos) return std::nullopt;
  TraceName name;
  std::from_chars(text.data(), text.data() + dash, name.shard);
  std::from_chars(text.data() + dash + 1, text.data() + text.size(), name.trace);
  return name.text() == text ? std::optional(name) : std::nullopt;
}

Error unknown_trace(std::string_view text) {
  return fail(ErrorKind::kUnknown, "there is no trace {}, or it has expired", quote(text));
}

LoopView view_loop(std::string_view space, const std::vector<LoopMember>& cycle, Time retry_at) {
  LoopView view{.space = std::string(space), .retry_at = retry_at};
  for (const LoopMember& member : cycle) view.cycle.push_back({member.id, member.field});
  return view;
}

}  // namespace freshet
