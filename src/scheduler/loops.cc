#include "scheduler/loops.h"

#include <algorithm>

namespace freshet {
namespace {

constexpr uint32_t kMostDoublings = 6;

void add_traces(std::vector<TraceId>& traces, std::vector<TraceId> more) {
  if (traces.empty()) {
    traces = std::move(more);
    return;
  }
  const bool all_later = more.empty() || more.front() > traces.back();
  const auto middle = traces.insert(traces.end(), more.begin(), more.end());
  if (all_later) return;
  std::inplace_merge(traces.begin(), middle, traces.end());
  traces.erase(std::unique(traces.begin(), traces.end()), traces.end());
}

}  // namespace

LoopNews Loops::news_of(const Changes& changes, const Store& store, Time now,
                        Duration first_block) const {
  LoopNews news{{}, changes.ended, changes.disturbed};
  for (const NewLoop& found : changes.began) {
    Loop loop{.id = found.id};
    for (const CellRef cell : found.cycle) {
      loop.cycle.push_back({store.info(cell.node()).id, store.field(cell).name});
    }
    for (const LoopId id : found.replaces) {
      const Loop& earlier = loops_.at(id);
      loop.lifts = std::max(loop.lifts, earlier.lifts + (now >= earlier.blocked_until ? 1 : 0));
    }
    loop.blocked_until = now + first_block * (1 << std::min(loop.lifts, kMostDoublings));
    news.began.push_back({std::move(loop), found.replaces});
  }
  return news;
}

void Loops::apply(LoopNews news, TraceId trace) {
  // The last heir takes the list itself, which may be long.
  std::map<LoopId, size_t> heirs;
  for (const LoopNews::Began& began : news.began) {
    for (const LoopId id : began.replaces) ++heirs[id];
  }
  // What a solved loop held back has flowed on in this wave, and may be what any other now holds.
  std::vector<TraceId> carried;
  for (const LoopId id : news.ended) {
    if (!heirs.contains(id)) add_traces(carried, std::move(loops_[id].traces));
  }
  if (trace != 0) carried.push_back(trace);

  for (LoopNews::Began& began : news.began) {
    Loop& loop = began.loop;
    for (const LoopId id : began.replaces) {
      std::vector<TraceId>& waiting = loops_[id].traces;
      if (--heirs[id] == 0) {
        add_traces(loop.traces, std::move(waiting));
      } else {
        add_traces(loop.traces, waiting);
      }
    }
    add_traces(loop.traces, carried);
    loops_[loop.id] = std::move(loop);
  }
  for (const LoopId id : news.ended) loops_.erase(id);
  for (const LoopId id : news.disturbed) {
    loops_[id].disturbed = true;
    add_traces(loops_[id].traces, carried);
  }
}

const Loop* Loops::blocking(TraceId trace) const {
  for (const auto& [id, loop] : loops_) {
    if (std::binary_search(loop.traces.begin(), loop.traces.end(), trace)) return &loop;
  }
  return nullptr;
}

void Loops::forget_traces_up_to(TraceId last) {
  for (auto& [id, loop] : loops_) {
    loop.traces.erase(loop.traces.begin(),
                      std::upper_bound(loop.traces.begin(), loop.traces.end(), last));
  }
}

}  // namespace freshet
