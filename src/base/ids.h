#pragma once

#include <compare>
#include <cstdint>

namespace freshet {

// A machine's number in the cluster.
using MemberId = uint32_t;

// One appender's term of office. A later epoch compares greater.
struct Epoch {
  uint64_t counter = 0;
  MemberId claimant = 0;

  auto operator<=>(const Epoch&) const = default;
};

}  // namespace freshet
