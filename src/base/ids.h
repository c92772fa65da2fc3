#pragma once

#include <compare>
#include <cstdint>

namespace freshet {

// A machine's number in the cluster.
using MemberId = uint32_t;

// One appender's term of office. A later epoch compares greater.
struct Epoch {
  uint64_t counter = 0;
  uint64_t claimant = 0;  // the copy that claimed it

  auto operator<=>(const Epoch&) const = default;
};

}  // namespace freshet
