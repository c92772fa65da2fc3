#pragma once

#include <vector>

#include "graph/components.h"
#include "graph/cycles.h"
#include "graph/wiring.h"

namespace freshet {

// Keeps every derived cell's rank above its inputs', with one rank for all the members of a cycle.
// It is told of changes to the links as they happen, and repairs the ranks before a wave.
class Order {
 public:
  // Ranks whatever the store holds.
  Order(Store& store, const Wiring& wiring);

  Cycles& cycles() { return cycles_; }
  // Bounds on all ranks.
  Rank lowest() const { return lowest_; }
  Rank highest() const { return highest_; }
  // Dependencies looked at so far.
  size_t work() const { return work_; }

  // The node has no links yet.
  void created(NodeRef node);
  // The node has no links left, and no repair is due.
  void releasing(NodeRef node);
  void attached(const EdgeRef& edge) { new_edges_.push_back(edge); }
  void detached(const EdgeRef& edge);

  // Adds to `disturbed` the members of each cycle that lost a link, since a value that went round
  // it may have nothing left to hold it up. Never costs much more than ranking everything afresh.
  void repair(std::vector<CellRef>& disturbed) {
    if (!new_edges_.empty() || !cut_.empty()) repair_changes(disturbed);
  }

  // Checks the ranks against every dependency.
  void check_invariants();

 private:
  struct Dependency {
    CellRef input;
    CellRef reader;
  };
  // Ranks can be put right by raising the reader and what lies after it, or by lowering the input
  // and what lies before it. Times the sign, lowering is raising.
  enum Direction : int8_t { kRaise = 1, kLower = -1 };
  enum class Shift : uint8_t { kDone, kTooFar, kCycle };
  struct Moved {
    CellRef cell;
    Rank was;
  };

  template <typename Visit>
  void dependencies_of(const EdgeRef& edge, const Visit& visit) const;
  // As Wiring::follow, to readers or to inputs. A mirror reads nothing.
  template <typename Visit>
  void follow(CellRef cell, Direction direction, const Visit& visit) const;

  void repair_changes(std::vector<CellRef>& disturbed);
  void satisfy(const Dependency& dependency);
  Shift shift(const Dependency& dependency, Direction direction, size_t budget);
  void end_shift(Shift outcome);
  void move_group(CellRef cell, Rank rank, Direction direction);
  void merge(const Dependency& dependency, Direction direction);
  void regroup(const std::vector<CellRef>& region);
  void rank_all();

  Store& store_;
  const Wiring& wiring_;
  Cycles cycles_;
  ComponentRanker ranker_;
  Rank lowest_ = 0;
  Rank highest_ = 0;
  size_t work_ = 0;

  std::vector<EdgeRef> new_edges_;
  std::vector<CellRef> cut_;  // a member of each cycle that lost a link
  // Every dependency that the ranks do not respect is here, or on one of `new_edges_`.
  std::vector<Dependency> unmet_;

  // Of the shift under way.
  std::vector<Moved> moved_;
  std::vector<Moved> frontier_;  // a heap, by old rank times the direction
};

}  // namespace freshet
