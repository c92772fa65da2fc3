#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "graph/graph.h"
#include "scheduler/settings.h"
#include "scheduler/work.h"

namespace freshet {

// How things stand on a shard.
struct Pace {
  Settings settings;
  double measured_load = 0;
  uint16_t round = 0;
  uint64_t round_evaluations = 0;  // by the round's batches so far

  double load() const { return settings.load_override.value_or(measured_load); }
};

bool is_hot(const NodeInfo& node, const Settings& settings, Time now);

// Decides which nodes one transaction's wave leaves for later, and for how long.
class WaveGate final : public Gate {
 public:
  enum class Cause : uint8_t {
    kLocal,   // a batch or an event, which goes on as far as nothing delays it
    kLetter,  // which only leaves events, so that many letters to one node cost one run
    kModel,   // which only holds and blocks delay
  };
  struct Delay {
    Duration lag{};
    bool hot = false;
  };

  // The arguments must outlive it.
  WaveGate(const Graph& graph, const SpaceWork& work, const Pace& pace, const Chain& chain,
           Cause cause, Time now)
      : graph_(graph), work_(work), pace_(pace), chain_(chain), cause_(cause), now_(now) {}

  // A round's batches count as one wave, and share its budget.
  void start_at(uint64_t evaluations) { evaluations_ = evaluations; }
  uint64_t evaluations() const { return evaluations_; }

  // Nothing delays this node: its event is due, or a batch acts on it.
  void admit(NodeRef node) { admitted_.insert(node.key()); }

  bool delays(NodeRef node, uint32_t hops) override;
  bool delays_cycle(NodeRef node, std::span<const CellRef> members) override;

  // Of a node that it has delayed. A hold or an earlier event gives no lag of its own.
  Delay delay_of(NodeRef node) const;

 private:
  bool is_held(NodeRef node) const;
  Duration lag_at(uint32_t hops) const;

  const Graph& graph_;
  const SpaceWork& work_;
  const Pace& pace_;
  const Chain& chain_;
  Cause cause_;
  Time now_;
  uint64_t evaluations_ = 0;
  boost::unordered_flat_set<uint64_t> admitted_;
  boost::unordered_flat_map<uint64_t, Delay> delays_;
};

}  // namespace freshet
