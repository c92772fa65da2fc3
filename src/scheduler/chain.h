#pragma once

#include <memory>
#include <string>
#include <vector>

#include "scheduler/traces.h"

namespace freshet {

struct LoopMember {
  std::string space;
  std::string id;
  std::string field;

  auto operator<=>(const LoopMember&) const = default;
};

// A blocked cycle, by names.
struct LoopReport {
  std::vector<LoopMember> cycle;  // the first is the blocked one
  uint32_t lifts = 0;             // how often its block has run out
  Time blocked_until;
};
using LoopPtr = std::shared_ptr<const LoopReport>;

// A block lasts `first_block`, and twice as long each time that it has run out, up to a limit.
inline LoopPtr report_loop(std::vector<LoopMember> cycle, uint32_t lifts, Time now,
                           Duration first_block) {
  constexpr uint32_t kMostDoublings = 6;
  const Time until = now + first_block * (1 << std::min(lifts, kMostDoublings));
  return std::make_shared<const LoopReport>(LoopReport{std::move(cycle), lifts, until});
}

// Fields that changed each other, in order. An agent that starts operations stands there with the
// name of its action, or with kOnEvent.
using Trail = std::vector<LoopMember>;
inline constexpr std::string_view kOnEvent = "on_event";

// How a change has come from its action. It notices that it is going round by Brent's method, in
// constant room: it keeps one node as an anchor, and moves that on after ever longer waits.
struct Chain {
  TraceName origin;
  uint32_t distance = 0;  // in links
  bool awaited = false;   // its client waits for it to settle, and so limits its own rate

  uint64_t anchor = 0;
  uint32_t since_anchor = 0;
  uint32_t patience = 0;
  uint32_t laps = 0;
  uint32_t lifts = 0;

  // Kept only once it has gone round too often: one for each field of the node at hand.
  std::vector<Trail> trails;

  uint32_t generation = 0;  // results along it that have started operations
  TraceName family;         // the first of those

  // An agent does not say which input changed what it wrote. So where its events merge, the longest
  // chain goes on, but only what both have been through counts toward the limits.
  void merge(Chain other) {
    if (other.distance > distance) std::swap(*this, other);
    if (other.origin == origin) return;
    if (other.laps < laps && other.trails.empty()) trails.clear();
    laps = std::min(laps, other.laps);
    if (other.generation >= generation) return;
    generation = other.generation;
    family = other.family;
  }

  // The loop that blocked it may go on.
  void lift(const LoopReport& loop) {
    lifts = loop.lifts + 1;
    laps = 0;
    trails.clear();
  }

  // The change has left the node with this hash for another space, or has passed its agent.
  void cross(uint64_t node) {
    if (node == anchor) {
      ++laps;
      since_anchor = 0;
    } else if (++since_anchor > patience) {
      anchor = node;
      since_anchor = laps = 0;
      // Anchors then lie an odd number of crossings apart, so they try both ends of a link.
      patience = 2 * patience + 2;
    }
  }
};

}  // namespace freshet
