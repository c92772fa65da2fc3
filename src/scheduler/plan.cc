#include "scheduler/plan.h"

#include <algorithm>
#include <set>

namespace freshet {

void Plan::add(Step step) {
  if (step.after != kNoCheckpoint)
    checkpoints[step.after].next.push_back(static_cast<uint32_t>(steps.size()));
  if (step.toward != kNoCheckpoint) ++checkpoints[step.toward].left;
  steps.push_back(std::move(step));
  ++unfinished;
}

StepChanges Plan::first_changes() const {
  StepChanges changes;
  for (uint32_t step = 0; step < steps.size(); ++step) {
    const uint32_t after = steps[step].after;
    if (after == kNoCheckpoint || checkpoints[after].left == 0)
      changes.emplace_back(step, StepState::kStarted);
  }
  return changes;
}

StepChanges Plan::changes_after(uint32_t step, bool succeeded) const {
  if (step >= steps.size() || steps[step].state != StepState::kStarted) return {};
  StepChanges changes{{step, succeeded ? StepState::kDone : StepState::kFailed}};
  if (succeeded) {
    const uint32_t toward = steps[step].toward;
    if (toward == kNoCheckpoint || checkpoints[toward].left != 1) return changes;
    for (const uint32_t next : checkpoints[toward].next)
      changes.emplace_back(next, StepState::kStarted);
    return changes;
  }
  std::set<uint32_t> failing;
  for (size_t at = 0; at < changes.size(); ++at) {
    const uint32_t toward = steps[changes[at].first].toward;
    if (toward == kNoCheckpoint || checkpoints[toward].failed || !failing.insert(toward).second)
      continue;
    for (const uint32_t next : checkpoints[toward].next)
      changes.emplace_back(next, StepState::kCancelled);
  }
  return changes;
}

bool Plan::ends_with(const StepChanges& changes) const {
  const auto ends = [](const auto& change) { return change.second != StepState::kStarted; };
  return std::ranges::count_if(changes, ends) == unfinished;
}

void Plan::apply(const StepChanges& changes) {
  for (const auto& [number, state] : changes) {
    Step& step = steps.at(number);
    step.state = state;
    step.action = {};
    if (state == StepState::kStarted) continue;
    --unfinished;
    if (step.toward == kNoCheckpoint) continue;
    if (state == StepState::kDone) {
      --checkpoints.at(step.toward).left;
    } else {
      checkpoints.at(step.toward).failed = true;
    }
  }
}

}  // namespace freshet
