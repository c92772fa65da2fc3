#include "scheduler/trails.h"

#include <algorithm>
#include <deque>
#include <set>

namespace freshet {
namespace {

// A trail is copied at each crossing, so one that finds no cycle must end somewhere.
constexpr size_t kLongestTrail = 20'000;

}  // namespace

LoopMember Trails::member(CellRef cell) const {
  const Address address = address_of(graph_.store().info(cell.node()).id);
  return {address.space.empty() ? space_ : std::string(address.space), std::string(address.id),
          graph_.store().field(cell).name};
}

void Trails::follow(const Changes& changes, NodeRef start, const std::vector<Trail>& trails,
                    bool fresh) {
  std::set<uint64_t> changed;
  std::deque<CellRef> frontier;
  for (const Changes::Node& change : changes.nodes) {
    for (const FieldId field : change.fields.in(changes.numbers)) {
      const CellRef cell{change.node.type, field, change.node.row};
      changed.insert(cell.key());
      if (change.node != start) continue;
      const LoopMember here = member(cell);
      const auto trail = std::find_if(trails.begin(), trails.end(),
                                      [&](const Trail& t) { return t.back() == here; });
      if (trail == trails.end() ? !fresh : trail->size() > kLongestTrail) continue;
      starts_[cell.key()] = trail == trails.end() ? Trail{here} : *trail;
      frontier.push_back(cell);
    }
  }
  for (; !frontier.empty(); frontier.pop_front()) {
    const CellRef input = frontier.front();
    Wiring::follow(
        graph_.wiring().of(input).readers, input.row, [&](const Wire&, CellRef reader, EdgeId) {
          if (graph_.store().cell(reader).has(Cell::kMirror) || starts_.contains(reader.key()))
            return true;
          if (causes_.emplace(reader.key(), input).second && changed.contains(reader.key()))
            frontier.push_back(reader);
          return true;
        });
  }
}

Trail Trails::to(CellRef cell) const {
  Trail since_start;
  for (; causes_.contains(cell.key()); cell = causes_.at(cell.key()))
    since_start.push_back(member(cell));
  const auto start = starts_.find(cell.key());
  if (start == starts_.end()) return {};
  Trail trail = start->second;
  trail.insert(trail.end(), since_start.rbegin(), since_start.rend());
  return trail;
}

std::optional<std::vector<LoopMember>> closed_cycle(const Trail& trail) {
  if (trail.size() < 2 || trail.back().space == trail[trail.size() - 2].space) return std::nullopt;
  const auto last_time = std::find(trail.rbegin() + 1, trail.rend(), trail.back());
  if (last_time == trail.rend()) return std::nullopt;

  std::vector<LoopMember> cycle{trail.back()};
  std::set<LoopMember> named{trail.back()};
  for (auto member = last_time.base(); member + 1 != trail.end(); ++member) {
    if (member->space != (member - 1)->space && *member < trail.back()) return std::nullopt;
    if (named.insert(*member).second) cycle.push_back(*member);
  }
  return cycle;
}

}  // namespace freshet
