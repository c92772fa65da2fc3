#include "shard/recovery.h"

#include "shard/replayer.h"

namespace freshet {
namespace {

constexpr size_t kReadAheadBytes = 1 << 20;

struct Extent {
  Position begin = 0;
  Position end = 0;
  Version last_version = 0;  // when it began
};

Result<Extent> find_last_snapshot(Journal& journal, const JournalState& bounds) {
  PartReader parts(journal, bounds.first, bounds.durable, kReadAheadBytes);
  std::optional<Extent> begun;
  std::optional<Extent> whole;
  for (PartReader::Found found;;) {
    FRESHET_ASSIGN(const bool more, parts.next(found));
    if (!more) break;
    if (found.kind == FrameKind::kSnapshotBegin && found.first) {
      begun = {found.part.begin, 0, found.part.last_version};
    } else if (found.kind == FrameKind::kSnapshotEnd && begun) {
      whole = {begun->begin, found.part.end, begun->last_version};
    }
  }
  if (!whole && bounds.first != 0) {
    return fail(ErrorKind::kDamaged, "the journal starts at record {} and holds no whole snapshot",
                bounds.first);
  }
  return whole.value_or(Extent{});
}

}  // namespace

Result<Recovered> recover(ShardId shard, Journal& journal, WaveCounts& counts) {
  const JournalState bounds = journal.state();
  FRESHET_ASSIGN(const Extent snapshot, find_last_snapshot(journal, bounds));
  Recovered recovered{ShardState(), Feed(shard, snapshot.last_version), bounds.durable,
                      snapshot.begin};

  Replayer replayer;
  PartReader parts(journal, snapshot.begin, bounds.durable, kReadAheadBytes);
  std::vector<Part> frame;
  for (PartReader::Found found;;) {
    FRESHET_ASSIGN(const bool more, parts.next(found));
    if (!more) break;
    const bool of_round = found.kind == FrameKind::kRound;
    const bool of_snapshot = !of_round && found.part.begin < snapshot.end;
    (of_snapshot ? recovered.snapshot_bytes : recovered.bytes_since) += found.part.entries.size();
    // A later snapshot never ended, and adds nothing to the frames around it.
    if (!of_round && !of_snapshot) continue;

    // A frame that a crash cut short was never confirmed.
    if (found.first) frame.clear();
    frame.push_back(std::move(found.part));
    if (!found.last) continue;
    for (const Part& part : frame) {
      const Status status = replayer.replay(part);
      if (!status.ok()) return status.error().at(fmt::format("record {}", part.begin));
      if (of_round) recovered.feed.add(part, replayer.model_ptr());
    }
  }
  FRESHET_ASSIGN(recovered.state, std::move(replayer).finish(counts));
  recovered.feed.advance(bounds.durable, recovered.state.last_version);
  return recovered;
}

}  // namespace freshet
