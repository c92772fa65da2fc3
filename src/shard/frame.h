#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graph/refs.h"
#include "journal/journal.h"
#include "model/model.h"

// How frames lie in the journal. docs/engine.md describes the format.

namespace freshet {

enum class FrameKind : uint8_t { kRound, kSnapshotBegin, kSnapshotChunk, kSnapshotEnd };

// A run of entries that can be read without the rest of its frame, given the model.
struct Part {
  std::string entries;
  Version last_version = 0;  // no entry up to its end has a greater one
  // Where it lies, once it is in the journal.
  Position begin = 0;
  Position end = 0;
};

// Counts only if all of it is in the journal.
struct Frame {
  FrameKind kind = FrameKind::kRound;
  std::vector<Part> parts;  // at least one

  size_t bytes() const;
};

// Makes sure that append_frame will find room.
Status reserve_frame(Journal& journal, const Frame& frame);
// Fills in where each part lies.
Status append_frame(Journal& journal, Epoch epoch, Frame& frame);

// Reads the parts that lie between two durable positions.
class PartReader {
 public:
  struct Found {
    Part part;
    FrameKind kind = FrameKind::kRound;
    bool first = false;  // of its frame
    bool last = false;
  };

  PartReader(Journal& journal, Position begin, Position end, size_t read_ahead_bytes)
      : journal_(journal), position_(begin), end_(end), read_ahead_bytes_(read_ahead_bytes) {}

  // False at the end. Skips a part that a crash or a trim has cut.
  Result<bool> next(Found& found);

 private:
  Journal& journal_;
  Position position_;
  Position end_;
  size_t read_ahead_bytes_;
  std::vector<std::string> records_;
  size_t taken_ = 0;
};

}  // namespace freshet
