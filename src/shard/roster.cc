#include "shard/roster.h"

#include <algorithm>

namespace freshet {

Roster::Roster(const Work& work) {
  for (const auto& [name, space] : work.spaces) {
    for (const auto& [id, operations] : space.operations) notice(name, id);
  }
  std::sort(noticed_.begin(), noticed_.end());
}

std::vector<Reminder> Roster::take_noticed(Time now) {
  for (; !reminders_.empty() && reminders_.top().due <= now; reminders_.pop()) {
    // Each look at a waiting node sets a reminder, and the copies must not multiply.
    if (noticed_.empty() || noticed_.back() != reminders_.top())
      noticed_.push_back(reminders_.top());
  }
  for (; !leases_.empty() && leases_.begin()->first <= now; leases_.erase(leases_.begin())) {
    const AgentRun& run = runs_.at(leases_.begin()->second);
    notice(run.space, run.node);
  }
  return std::exchange(noticed_, {});
}

Time Roster::next_due() const {
  if (!noticed_.empty()) return Time::min();
  return std::min(reminders_.empty() ? Time::max() : reminders_.top().due,
                  leases_.empty() ? Time::max() : leases_.begin()->first);
}

const Roster::Place* Roster::place_of(std::string_view space, std::string_view node) const {
  const auto places = places_.find(space);
  if (places == places_.end()) return nullptr;
  const auto found = places->second.find(node);
  return found == places->second.end() ? nullptr : &found->second;
}

void Roster::unplace(const std::string& space, const std::string& node) {
  const auto places = places_.find(space);
  places->second.erase(node);
  if (places->second.empty()) places_.erase(places);
}

bool Roster::is_placed(std::string_view space, std::string_view node) const {
  return place_of(space, node) != nullptr;
}

void Roster::enlist(const std::string& agent, Ready ready) {
  Line& line = lines_[agent];
  Place& place = places_[ready.space][ready.node];
  // One that has asked for a link has had its turn in the line already.
  const auto before = ready.wide_links.empty() ? line.ready.end() : line.ready.begin();
  place = {nullptr, &line, line.ready.insert(before, std::move(ready))};
}

bool Roster::has_ready(std::string_view agent) const {
  const auto line = lines_.find(agent);
  return line != lines_.end() && !line->second.ready.empty();
}

std::optional<Roster::Ready> Roster::take_ready(std::string_view agent) {
  if (!has_ready(agent)) return std::nullopt;
  const auto line = lines_.find(agent);
  Ready ready = std::move(line->second.ready.front());
  line->second.ready.pop_front();
  unplace(ready.space, ready.node);
  return ready;
}

AgentRun& Roster::start(AgentRun run) {
  AgentRun& started = runs_.emplace(run.number, std::move(run)).first->second;
  places_[started.space][started.node] = {&started};
  ++lines_[started.agent].running;
  return started;
}

AgentRun* Roster::find(uint64_t number) {
  const auto found = runs_.find(number);
  return found == runs_.end() ? nullptr : &found->second;
}

AgentRun* Roster::find(std::string_view space, std::string_view node) {
  const Place* place = place_of(space, node);
  return place != nullptr ? place->run : nullptr;
}

void Roster::lease_until(AgentRun& run, Time until) {
  leases_.erase({std::exchange(run.until, until), run.number});
  leases_.emplace(until, run.number);
}

void Roster::withdraw(const std::string& space, const std::string& node, OperationId id) {
  const Place* place = place_of(space, node);
  if (place == nullptr) return;
  if (place->run == nullptr) {
    place->line->ready.erase(place->entry);
    unplace(space, node);
  } else if (place->run->id == id) {
    drop(*place->run);
  }
}

void Roster::drop(const AgentRun& run) {
  leases_.erase({run.until, run.number});
  unplace(run.space, run.node);
  --lines_[run.agent].running;
  runs_.erase(uint64_t{run.number});
}

void Roster::put_back(const AgentRun& run) {
  notice(run.space, run.node);
  drop(run);
}

std::optional<Time> Roster::oldest(std::string_view agent) const {
  Time since = Time::max();
  if (has_ready(agent)) since = lines_.find(agent)->second.ready.front().since;
  for (const auto& [number, run] : runs_) {
    if (run.agent == agent) since = std::min(since, run.since);
  }
  return since == Time::max() ? std::nullopt : std::optional(since);
}

}  // namespace freshet
