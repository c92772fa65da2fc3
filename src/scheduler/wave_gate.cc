#include "scheduler/wave_gate.h"

#include <algorithm>

namespace freshet {
namespace {

// No announcement tells a cycle that a hold on another of its nodes has ended, so it looks again.
constexpr Duration kBehindHold = std::chrono::milliseconds(500);

constexpr Duration kCrowdedFor = std::chrono::milliseconds(100);

// An event costs as much as dozens of evaluations, so a wide fan-out is cheaper to compute than to
// put off. A wave heats only a few nodes at each distance, and load cuts it in few places.
constexpr size_t kFewEvents = 8;
constexpr uint64_t kEvaluationsToAnEvent = 1024;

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

// Where nodes exchange fields, a change that has come back may merge with a new edit, go round with
// that, and so on for as long as the edits last, with all their traces open. So now and then it
// leaves no event to merge into, and ends there unless it really is in a cycle. This goes by
// distance, or it could end just the branch that counts the laps, and spares every other lap, so
// that a loop has events to be blocked at.
bool runs_alone(const Chain& chain) { return chain.laps % 2 == 1 && chain.distance / 8 % 2 == 1; }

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

// A client that has the shard to itself and waits for its work gains nothing from lag.
bool WaveGate::is_loaded() const {
  const Settings& settings = pace_.settings;
  if (settings.load_override) return *settings.load_override > settings.load_threshold;
  return pace_.strained && (!chain_.awaited || now_ < pace_.last_crowded + kCrowdedFor);
}

// A client that waits sends nothing to merge meanwhile, so heat would only slow it.
bool WaveGate::counts(uint32_t hops) const { return hops != 0 && !chain_.awaited; }

bool WaveGate::is_worth_an_event() const {
  return delays_.size() < kFewEvents + (evaluations_ - evaluations_before_) / kEvaluationsToAnEvent;
}

bool WaveGate::delays(NodeRef node, uint32_t hops) {
  ++evaluations_;
  memory_.step(delays_.size());
  if (memory_.ran_out()) return true;
  if (!admitted_.empty() && admitted_.contains(node.key())) return false;
  const NodeInfo& info = graph_.store().info(node);
  if (uint8_t& counted = counted_at_[std::min<uint32_t>(hops, UINT8_MAX)];
      counts(hops) && counted < kFewEvents) {
    ++counted;
    count_event(info, pace_, now_);
  }
  if (is_held(node)) return true;
  if (cause_ == Cause::kModel || (cause_ == Cause::kLetter && runs_alone(chain_))) {
    const auto event = work_.events.find(info.id);
    return event != work_.events.end() && event->second.loop;
  }
  const bool pending = (!work_.events.empty() || !delays_.empty()) && graph_.has_pending(node);
  if (hops == 0 && cause_ == Cause::kLocal) return pending;

  const Delay delay = delay_at(info, hops, cause_ == Cause::kLetter);
  const bool lags = delay.lag != Duration() && (delay.hot || is_worth_an_event());
  if (!pending && !lags && cause_ == Cause::kLocal) return false;
  delays_.try_emplace(node.key(), delay);
  return true;
}

WaveGate::Delay WaveGate::delay_of_agent(NodeRef node, uint32_t hops) const {
  const NodeInfo& info = graph_.store().info(node);
  if (counts(hops)) count_event(info, pace_, now_);
  return delay_at(info, hops, true);
}

WaveGate::Delay WaveGate::delay_at(const NodeInfo& node, uint32_t hops, bool leaves_event) const {
  const Settings& settings = pace_.settings;
  const uint64_t distance = uint64_t{chain_.distance} + hops;
  const bool hot = is_hot(node, settings, now_);
  return {std::max(hot ? settings.hot_lag : Duration(), lag_at(distance, leaves_event)), hot,
          distance <= settings.near_distance};
}

Duration WaveGate::lag_at(uint64_t distance, bool leaves_event) const {
  const Settings& settings = pace_.settings;
  uint64_t steps = leaves_event ? uint64_t{chain_.laps} * (1 + chain_.lifts) : 0;
  if (distance > settings.near_distance && (leaves_event || evaluations_ > settings.wave_budget) &&
      is_loaded()) {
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
