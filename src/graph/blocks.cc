#include "graph/blocks.h"

#include <boost/range/adaptor/reversed.hpp>

#include <algorithm>

namespace freshet {
namespace {

void keep_distinct(std::vector<LoopId>& loops) {
  std::sort(loops.begin(), loops.end());
  loops.erase(std::unique(loops.begin(), loops.end()), loops.end());
}

}  // namespace

LoopId Blocks::loop_of(CellRef cell) const {
  return store_.cell(cell).has(Cell::kBlocked) ? loops_.find(cell.key())->second : 0;
}

void Blocks::assign(CellRef cell, LoopId loop) {
  if (loop == 0) {
    store_.cell(cell).clear(Cell::kBlocked);
    loops_.erase(cell.key());
  } else {
    store_.cell(cell).set(Cell::kBlocked);
    loops_[cell.key()] = loop;
  }
}

void Blocks::block(std::span<const CellRef> members, std::vector<CellRef> named) {
  NewLoop loop{last_committed_ + began_.size() + 1, std::move(named)};
  for (const CellRef member : members) {
    const LoopId was = loop_of(member);
    if (was > last_committed_) {
      const std::vector<LoopId>& earlier = began_[was - last_committed_ - 1].replaces;
      loop.replaces.insert(loop.replaces.end(), earlier.begin(), earlier.end());
    } else if (was != 0) {
      loop.replaces.push_back(was);
    }
    steps_.push_back({member, was});
    assign(member, loop.id);
  }
  keep_distinct(loop.replaces);
  began_.push_back(std::move(loop));
}

void Blocks::unblock(CellRef cell) {
  if (const LoopId was = loop_of(cell); was != 0) {
    steps_.push_back({cell, was});
    assign(cell, 0);
  }
}

void Blocks::report(Changes& changes) const {
  changes.ended = ended_;
  for (const Step& step : steps_) {
    if (step.was != 0 && step.was <= last_committed_) changes.ended.push_back(step.was);
  }
  keep_distinct(changes.ended);
  for (const NewLoop& loop : began_) {
    if (loop_of(loop.cycle[0]) == loop.id) changes.began.push_back(loop);
  }
  for (const CellRef cell : disturbed_) {
    const LoopId loop = loop_of(cell);
    if (loop != 0 && loop <= last_committed_) changes.disturbed.push_back(loop);
  }
  keep_distinct(changes.disturbed);
}

void Blocks::commit() {
  last_committed_ += began_.size();
  steps_.clear();
  began_.clear();
  disturbed_.clear();
  ended_.clear();
}

void Blocks::roll_back() {
  for (const Step& step : boost::adaptors::reverse(steps_)) assign(step.cell, step.was);
  began_.clear();
  commit();
}

void Blocks::restore(CellRef cell, LoopId loop) {
  assign(cell, loop);
  last_committed_ = std::max(last_committed_, loop);
}

std::vector<Blocks::Step> Blocks::take_all() {
  std::vector<Step> all;
  for (const auto& [key, loop] : loops_) all.push_back({CellRef::from_key(key), loop});
  std::sort(all.begin(), all.end(), [](Step a, Step b) { return a.cell.key() < b.cell.key(); });
  for (const Step& step : all) assign(step.cell, 0);
  return all;
}

}  // namespace freshet
