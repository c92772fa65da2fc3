#include "shard/recovery.h"

#include "shard/replayer.h"

namespace freshet {
namespace {

constexpr size_t kReadAheadBytes = 1 << 20;

// Where reading can start: at the journal's very beginning, or at a snapshot's.
struct Landmarks {
  std::optional<Cut> oldest;
  std::optional<Cut> last_whole;
};

Result<Landmarks> find_landmarks(Journal& journal, const JournalState& bounds) {
  PartReader parts(journal, bounds.first, bounds.durable, kReadAheadBytes);
  Landmarks landmarks;
  if (bounds.first == 0) landmarks = {Cut{}, Cut{}};
  std::optional<Cut> begun;
  for (PartReader::Found found;;) {
    FRESHET_ASSIGN(const bool more, parts.next(found));
    if (!more) return landmarks;
    if (found.kind == FrameKind::kSnapshotBegin && found.first) {
      begun = {found.part.begin, found.part.last_version};
    }
    if (found.kind == FrameKind::kSnapshotBegin && found.last && !landmarks.oldest)
      landmarks.oldest = begun;
    if (found.kind == FrameKind::kSnapshotEnd && begun) {
      landmarks.last_whole = {begun->begin, begun->last_version, found.part.end};
    }
  }
}

Status take_frame(const std::vector<Part>& frame, FrameKind kind, Replayer& replayer,
                  Recovered& recovered) {
  const bool of_round = kind == FrameKind::kRound;
  for (const Part& part : frame) {
    const bool needed = part.begin >= recovered.snapshot.begin;
    const bool of_snapshot = !of_round && part.begin < recovered.snapshot.end;
    if (needed)
      (of_snapshot ? recovered.snapshot_bytes : recovered.bytes_since) += part.entries.size();
    // A later snapshot never ended, and adds nothing to the frames around it.
    if (!of_round && !of_snapshot) continue;
    const Status status = needed ? replayer.replay(part) : replayer.skip(part);
    if (!status.ok()) return status.error().at(fmt::format("record {}", part.begin));
    if (of_round) recovered.feed.add(part, replayer.model_ptr());
  }
  return {};
}

}  // namespace

Result<Recovered> recover(ShardId shard, Journal& journal, WaveCounts& counts) {
  const JournalState bounds = journal.state();
  FRESHET_ASSIGN(const Landmarks landmarks, find_landmarks(journal, bounds));
  if (!landmarks.oldest || !landmarks.last_whole) {
    return fail(ErrorKind::kDamaged, "the journal starts at record {} and holds no whole snapshot",
                bounds.first);
  }
  Recovered recovered{ShardState(), Feed(landmarks.oldest->last_version), bounds.durable,
                      *landmarks.last_whole};

  Replayer replayer(shard);
  PartReader parts(journal, landmarks.oldest->begin, bounds.durable, kReadAheadBytes);
  std::vector<Part> frame;
  for (PartReader::Found found;;) {
    FRESHET_ASSIGN(const bool more, parts.next(found));
    if (!more) break;
    // A frame that a crash cut short was never confirmed.
    if (found.first) frame.clear();
    frame.push_back(std::move(found.part));
    if (found.last) FRESHET_TRY(take_frame(frame, found.kind, replayer, recovered));
  }
  FRESHET_ASSIGN(recovered.state, std::move(replayer).finish(counts));
  recovered.feed.advance(bounds.durable, recovered.state.last_version);
  return recovered;
}

}  // namespace freshet
