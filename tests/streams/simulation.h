#pragma once

#include <cstdint>
#include <string>

#include "streams/chance.h"

namespace freshet {

struct SimulationOutcome {
  std::string violation;  // empty if all promises were kept
  FaultTally tally;
};

// One run: a cluster under load and faults, which then heals and is audited.
SimulationOutcome simulate_streams(uint64_t seed);

}  // namespace freshet
