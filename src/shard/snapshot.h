#pragma once

#include "shard/frame_writer.h"
#include "shard/state.h"

namespace freshet {

// A snapshot under way: a place in a walk over the shard's nodes and keys. Rounds go on between
// its frames. What they change is in their own frames, before or behind the walk alike.
class Snapshot {
 public:
  // The next frame: the beginning, then chunks of about `bytes`, and last the end. A change of
  // model spoils the snapshot.
  Frame next_frame(const ShardState& state, size_t bytes);

 private:
  enum class Stage : uint8_t { kBegin, kNodes, kKeys, kEnd };

  static Frame begin(const ShardState& state);
  // Each says whether it has written all.
  bool write_nodes(const ShardState& state, FrameWriter& chunk, size_t bytes);
  bool write_keys(const ShardState& state, FrameWriter& chunk, size_t bytes);

  Stage stage_ = Stage::kBegin;
  std::string space_;
  TypeId type_ = 0;
  Row row_ = 0;
  TraceId next_key_ = 0;
  TraceId last_key_ = 0;  // later ones are in rounds' frames
};

}  // namespace freshet
