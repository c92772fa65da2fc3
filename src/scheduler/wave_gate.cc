#include "scheduler/wave_gate.h"

#include <algorithm>

namespace freshet {
namespace {

// No announcement tells a cycle that a hold on another of its nodes has ended, so it looks again.
constexpr Duration kBehindHold = std::chrono::milliseconds(500);

// Wraps round in seven weeks, which only differences ever see.
uint32_t milliseconds_of(Duration duration) {
  return static_cast<uint32_t>(std::chrono::ceil<std::chrono::milliseconds>(duration).count());
}

// How many whole windows have passed since the node's began.
uint32_t windows_past(const Activity& activity, const Settings& settings, Time now) {
  const uint32_t age = milliseconds_of(now.time_since_epoch()) - activity.since_ms;
  const uint32_t window = std::max(milliseconds_of(settings.hot_window), 1U);
  return age < window ? 0 : age / window;
}

// A node stays hot through the window after one with too many events.
void count_event(const NodeInfo& node, const Pace& pace, Time now) {
  Activity& activity = node.activity;
  if (const uint32_t past = windows_past(activity, pace.settings, now); past != 0) {
    activity.was_hot = past == 1 && activity.events > pace.settings.hot_operations;
    activity.events = 0;
    activity.since_ms = milliseconds_of(now.time_since_epoch());
  } else if (node.last_event_round == pace.round) {
    return;
  }
  node.last_event_round = pace.round;
  ++activity.events;
}

}  // namespace

bool is_hot(const NodeInfo& node, const Settings& settings, Time now) {
  const bool too_many = node.activity.events > settings.hot_operations;
  if (!too_many && !node.activity.was_hot) return false;
  return windows_past(node.activity, settings, now) <= (too_many ? 1 : 0);
}

bool WaveGate::is_held(NodeRef node) const {
  return !work_.holds.empty() && !admitted_.contains(node.key()) &&
         work_.hold_on(graph_.store().info(node).id, now_) != nullptr;
}

bool WaveGate::delays(NodeRef node, uint32_t hops) {
  ++evaluations_;
  if (!admitted_.empty() && admitted_.contains(node.key())) return false;
  const NodeInfo& info = graph_.store().info(node);
  if (hops != 0) count_event(info, pace_, now_);
  if (is_held(node)) return true;
  if (cause_ == Cause::kModel) {
    const auto event = work_.events.find(info.id);
    return event != work_.events.end() && event->second.loop;
  }
  if ((!work_.events.empty() || !delays_.empty()) && graph_.has_pending(node)) return true;
  if (hops == 0 && cause_ == Cause::kLocal) return false;

  const bool hot = is_hot(info, pace_.settings, now_);
  const Duration lag = std::max(hot ? pace_.settings.hot_lag : Duration(), lag_at(hops));
  if (lag == Duration() && cause_ == Cause::kLocal) return false;
  delays_[node.key()] = {lag, hot};
  return true;
}

Duration WaveGate::lag_at(uint32_t hops) const {
  const Settings& settings = pace_.settings;
  const bool by_letter = cause_ == Cause::kLetter;
  uint64_t steps = by_letter ? uint64_t{chain_.laps} * (1 + chain_.lifts) : 0;
  const uint64_t distance = uint64_t{chain_.distance} + hops;
  if (distance > settings.near_distance && (by_letter || evaluations_ > settings.wave_budget) &&
      pace_.load() > settings.load_threshold) {
    steps = std::max(steps, distance - settings.near_distance);
  }
  if (steps == 0 || settings.lag_step == Duration()) return {};
  const auto most_steps = static_cast<uint64_t>(settings.max_lag / settings.lag_step);
  return steps > most_steps ? settings.max_lag : settings.lag_step * static_cast<int64_t>(steps);
}

bool WaveGate::delays_cycle(NodeRef node, std::span<const CellRef> members) {
  if (work_.holds.empty() || std::none_of(members.begin(), members.end(),
                                          [&](CellRef member) { return is_held(member.node()); })) {
    return false;
  }
  delays_[node.key()] = {kBehindHold};
  return true;
}

WaveGate::Delay WaveGate::delay_of(NodeRef node) const {
  const auto found = delays_.find(node.key());
  return found == delays_.end() ? Delay{} : found->second;
}

}  // namespace freshet
