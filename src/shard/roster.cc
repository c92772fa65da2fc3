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
  return std::exchange(noticed_, {});
}

Time Roster::next_due() const {
  if (!noticed_.empty()) return Time::min();
  return reminders_.empty() ? Time::max() : reminders_.top().due;
}

AgentRun* const* Roster::place_of(std::string_view space, std::string_view node) const {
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
  places_[ready.space][ready.node] = nullptr;
  std::deque<Ready>& line = lines_[agent].ready;
  // One that has asked for a link has had its turn in the line already.
  line.insert(ready.wide_links.empty() ? line.end() : line.begin(), std::move(ready));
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
  places_[started.space][started.node] = &started;
  ++lines_[started.agent].running;
  return started;
}

AgentRun* Roster::find(uint64_t number) {
  const auto found = runs_.find(number);
  return found == runs_.end() ? nullptr : &found->second;
}

AgentRun* Roster::find(std::string_view space, std::string_view node) {
  AgentRun* const* place = place_of(space, node);
  return place != nullptr ? *place : nullptr;
}

void Roster::drop(const AgentRun& run) {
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
