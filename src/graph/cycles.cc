#include "graph/cycles.h"

#include <algorithm>
#include <tuple>

namespace freshet {

bool Cycles::together(CellRef a, CellRef b) const {
  return store_.cell(a).has(Cell::kCyclic) && store_.cell(b).has(Cell::kCyclic) &&
         place(a).cycle == place(b).cycle;
}

std::vector<CellRef> Cycles::all_members() const {
  std::vector<CellRef> all;
  for (const Cycle& cycle : cycles_)
    all.insert(all.end(), cycle.members.begin(), cycle.members.end());
  return all;
}

void Cycles::add(std::vector<CellRef> members) {
  // By name, so that neither the order of loading nor of the model's lines reaches a result.
  const auto names = [&](CellRef cell) {
    return std::tie(store_.info(cell.node()).id, store_.field(cell).name);
  };
  std::sort(members.begin(), members.end(),
            [&](CellRef a, CellRef b) { return names(a) < names(b); });

  if (free_.empty()) {
    free_.push_back(static_cast<uint32_t>(cycles_.size()));
    cycles_.emplace_back();
  }
  const uint32_t number = free_.back();
  free_.pop_back();
  for (uint32_t i = 0; i < members.size(); ++i) {
    store_.cell(members[i]).set(Cell::kCyclic);
    places_[members[i].key()] = {number, i};
  }
  cycles_[number].members = std::move(members);
}

void Cycles::dissolve(CellRef cell) {
  if (!store_.cell(cell).has(Cell::kCyclic)) return;
  const uint32_t number = place(cell).cycle;
  for (const CellRef member : cycles_[number].members) {
    store_.cell(member).clear(Cell::kCyclic);
    places_.erase(member.key());
  }
  cycles_[number] = {};
  free_.push_back(number);
}

}  // namespace freshet
