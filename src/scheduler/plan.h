#pragma once

#include <span>
#include <string>
#include <vector>

#include "scheduler/chain.h"

namespace freshet {

// Which step of which plan an operation carries out, so that it can report there.
struct StepRef {
  std::string space;
  TraceId plan = 0;
  uint32_t step = 0;
  std::string after;  // the checkpoints' names, for the agent to see
  std::string toward;
  // The trace that took the order, and that alone waits for the report. Others that share the
  // operation have no stake in how its plan goes on. 0 until the operation is queued.
  TraceId taker = 0;
};

// These numbers are stored.
enum class StepState : uint8_t { kWaiting, kStarted, kDone, kFailed, kCancelled };

using StepChanges = std::vector<std::pair<uint32_t, StepState>>;

// The operations that one result has started, among its checkpoints. It goes by the trace of the
// transaction that applied that result.
struct Plan {
  static constexpr uint32_t kNoCheckpoint = UINT32_MAX;

  struct Step {
    std::string space;
    std::string node;
    std::string verb;
    std::string action;  // JSON; empty for an event, and once it has started
    uint32_t after = kNoCheckpoint;
    uint32_t toward = kNoCheckpoint;
    bool is_own_edit = false;  // a built-in action on the plan's own node
    StepState state = StepState::kWaiting;
  };
  struct Checkpoint {
    std::string name;
    uint32_t left = 0;  // steps toward it that are not done
    bool failed = false;
    std::vector<uint32_t> next;  // the steps after it
  };

  void add(Step step);
  // The steps that no checkpoint holds back.
  StepChanges first_changes() const;
  // What follows from a step's report, that included. Nothing, unless the step is running, so a
  // report that comes twice counts once.
  StepChanges changes_after(uint32_t step, bool succeeded) const;
  // Whether these are its last.
  bool ends_with(const StepChanges& changes) const;
  void apply(const StepChanges& changes);

  std::string node;
  Chain chain;                   // of its steps
  std::vector<StepRef> parents;  // that are done when it is
  std::vector<Step> steps;
  std::vector<Checkpoint> checkpoints;
  uint32_t unfinished = 0;
  std::string failure;  // of its first step to fail
};

}  // namespace freshet
