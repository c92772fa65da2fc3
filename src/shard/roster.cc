#include "shard/roster.h"

#include "graph/mirror.h"

namespace freshet {

Roster::Roster(const Work& work) {
  for (const auto& [name, space] : work.spaces) {
    for (const auto& [id, operations] : space.operations) notice(name, id);
  }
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

bool Roster::is_placed(std::string_view space, std::string_view node) const {
  return places_.contains(mirror_id(space, node));
}

void Roster::enlist(const std::string& agent, Ready ready) {
  places_[mirror_id(ready.space, ready.node)] = nullptr;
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
  places_.erase(mirror_id(ready.space, ready.node));
  return ready;
}

AgentRun& Roster::start(AgentRun run) {
  AgentRun& started = runs_.emplace(run.number, std::move(run)).first->second;
  places_[mirror_id(started.space, started.node)] = &started;
  ++lines_[started.agent].running;
  return started;
}

AgentRun* Roster::find(uint64_t number) {
  const auto found = runs_.find(number);
  return found == runs_.end() ? nullptr : &found->second;
}

AgentRun* Roster::find(std::string_view space, std::string_view node) {
  if (runs_.empty()) return nullptr;
  const auto found = places_.find(mirror_id(space, node));
  return found == places_.end() ? nullptr : found->second;
}

void Roster::drop(const AgentRun& run) {
  places_.erase(mirror_id(run.space, run.node));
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
