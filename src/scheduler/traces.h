#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"

namespace freshet {

// Counts up within a shard, from 1.
using TraceId = uint64_t;

using ShardId = uint32_t;

// A trace as clients and other shards know it.
struct TraceName {
  ShardId shard = 0;
  TraceId trace = 0;

  static std::optional<TraceName> parse(std::string_view text);
  std::string text() const { return std::to_string(shard) + "-" + std::to_string(trace); }
  auto operator<=>(const TraceName&) const = default;
};

// Which traces a shard still answers for. A settled trace takes no memory: it is any number that
// has been given out, has not expired, and waits for nothing.
class Traces {
 public:
  // Every trace up to `last` began before `until`.
  struct Span {
    TraceId last = 0;
    Time until;
  };

  Traces() = default;
  Traces(TraceId expired, std::deque<Span> spans) : expired_(expired), spans_(std::move(spans)) {}

  TraceId last() const { return spans_.empty() ? expired_ : spans_.back().last; }
  // The last trace that has expired.
  TraceId expired() const { return expired_; }
  const std::deque<Span>& spans() const { return spans_; }
  bool knows(TraceId trace) const { return trace > expired_ && trace <= last(); }

  void began(TraceId trace, Time now) {
    if (trace <= last()) return;
    if (spans_.empty() || now >= spans_.back().until) spans_.push_back({trace, now + kSpan});
    spans_.back().last = trace;
  }

  // Up to a span late. Says whether any trace expired.
  bool expire_before(Time time) {
    const TraceId before = expired_;
    for (; !spans_.empty() && spans_.front().until <= time; spans_.pop_front()) {
      expired_ = spans_.front().last;
    }
    return expired_ != before;
  }

 private:
  static constexpr Duration kSpan = std::chrono::minutes(1);

  TraceId expired_ = 0;
  std::deque<Span> spans_;
};

}  // namespace freshet
