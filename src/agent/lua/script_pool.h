#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "agent/script.h"

namespace freshet {

// Runs scripts on threads of its own, and shares their time fairly between agents.
class ScriptPool {
 public:
  // Called on the pool's threads, on several at once.
  using Deliver = std::function<void(uint32_t shard, std::vector<ScriptOutcome>)>;

  // One agent, or all slow agents together, may use `threads`. One more is kept for the others.
  ScriptPool(size_t threads, Deliver deliver);

  // Drops what is queued, and stops what is running.
  ~ScriptPool();

  // From any thread. It never blocks, so the caller bounds what is in flight.
  void submit(std::vector<ScriptJob> jobs);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace freshet
