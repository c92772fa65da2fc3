#pragma once

#include "shard/entries.h"
#include "shard/frame.h"
#include "shard/state.h"

namespace freshet {

// Applies entries to bare stores. Rounds ran between a snapshot's chunks, so an entry may name a
// node whose chunk is still to come: that node starts empty.
class Replayer final : private EntryVisitor {
 public:
  Status replay(const Part& part);
  // For a part before the snapshot, of which only a change of model matters: to the feed.
  Status skip(const Part& part);
  const ModelPtr& model_ptr() const { return state_.model.model; }

  Result<ShardState> finish(WaveCounts& counts) &&;

 private:
  struct BareSpace {
    Store store;
    StaleLinks stale;
    Loops loops;
  };

  const Model& model() const override { return *state_.model.model; }
  void on_batch(const BatchEntry& entry) override;
  Status on_node(const NodeEntry& entry) override;
  void on_delete(const NodeEntry& entry) override;
  Status on_link(const LinkEntry& entry) override;
  void on_unlink(const LinkEntry& entry) override;
  void on_loops(LoopsEntry entry) override;
  void on_stale(StaleEntry entry) override;
  void on_key(KeyedBatch&& batch) override { state_.keys.add(std::move(batch)); }
  Status on_model(uint64_t number, std::string_view text) override;
  void on_traces(Traces&& traces) override { state_.traces = std::move(traces); }

  BareSpace& space();
  Result<NodeRef> find_or_add(TypeId type, std::string_view id);

  ShardState state_;  // but for its spaces
  std::map<std::string, BareSpace> spaces_;
  BatchEntry batch_;
  BareSpace* space_ = nullptr;  // the batch's, once it is needed
};

}  // namespace freshet
