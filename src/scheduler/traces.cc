#include "scheduler/traces.h"

#include <charconv>

namespace freshet {

std::optional<TraceName> TraceName::parse(std::string_view text) {
  const size_t dash = text.find('-');
  if (dash == std::string_view::npos) return std::nullopt;
  TraceName name;
  std::from_chars(text.data(), text.data() + dash, name.shard);
  std::from_chars(text.data() + dash + 1, text.data() + text.size(), name.trace);
  return name.text() == text ? std::optional(name) : std::nullopt;
}

}  // namespace freshet
