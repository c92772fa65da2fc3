#pragma once

#include <array>
#include <vector>

#include "graph/testing/twin.h"

namespace freshet {

// Low, so that the twin reaches it quickly.
inline constexpr LoopLimits kScriptLimits{.changes = 30};
inline constexpr std::array<const char*, 2> kScriptSpaces{"main", "other"};

using Twins = std::array<Twin, kScriptSpaces.size()>;

// A batch or, if `model` is set, a change of model; and what must come of it.
struct ScriptStep {
  size_t space = 0;
  PlainBatch batch;
  ModelPtr model;
  bool force = false;

  bool fits = false;
  uint64_t model_number = 0;  // afterwards
  Twins after;
};

// The first step is the empty shard, and is not played.
std::vector<ScriptStep> write_script(uint64_t seed, size_t steps);

}  // namespace freshet
