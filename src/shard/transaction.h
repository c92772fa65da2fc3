#pragma once

#include <set>

#include "scheduler/letters.h"
#include "shard/desk.h"

namespace freshet {

// One change to one space: edits to its graph, then `seal`, then `commit`. Ending it otherwise
// undoes it all.
class Transaction {
 public:
  using Cause = WaveGate::Cause;

  // With no origin, the chain starts here.
  Transaction(Desk& desk, std::string space, Time now, Cause cause = Cause::kLocal,
              Chain chain = {});
  Transaction(const Transaction&) = delete;
  ~Transaction();

  TraceId trace() const { return trace_; }
  Graph& graph() const { return *space_.graph; }
  WaveGate& gate() { return gate_; }
  WorkNews& news() { return news_; }
  LetterWriter& letters() { return letters_; }

  // The wave takes up the node's event, if it has one, and nothing delays the node.
  void admit(std::string_view id);
  // Where the chain's trails stand. With `fresh`, new ones start there too.
  void trail_from(NodeRef node, bool fresh) { trail_start_ = {node, fresh}; }

  // Runs the wave, and puts the changes in the frame. `creatable` is for LetterWriter::tell_of.
  // If memory runs out, there are no changes, and either commit fails with kBusy.
  const Changes& seal(const std::vector<uint64_t>& creatable = {});
  // Fails if the journal has no room.
  Status commit();
  // For a caller that looks for room itself, and discards the shard's state if this fails.
  Status commit_unchecked();

 private:
  void note_served(const Changes& changes);
  void note_delayed(const Changes& changes);
  void note_loops(const Changes& changes);
  Event event_for(NodeRef node, std::span<const Changes::Delayed> cells);
  void announce(const LoopReport& loop, bool ended);
  void write_news();
  void adopt();

  Desk& desk_;
  std::string name_;
  Space& space_;
  const SpaceWork& work_;
  Time now_;
  TraceId trace_;
  Chain chain_;
  WaveGate gate_;
  Trails trails_;
  LetterWriter letters_;
  FrameWriter::Mark mark_;
  Version last_version_;
  uint64_t loop_evaluations_before_;

  std::set<std::string, std::less<>> served_;
  std::optional<std::pair<NodeRef, bool>> trail_start_;
  WorkNews news_;
  bool committed_ = false;
};

}  // namespace freshet
