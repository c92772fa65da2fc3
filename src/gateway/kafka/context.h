#pragma once

#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <utility>

#include "base/clock.h"
#include "base/executor.h"
#include "stream/host/service.h"

namespace freshet {

using Milliseconds = std::chrono::milliseconds;

// What the parts of one broker share: the streams, the time, timers and chance. One thread uses it.
class KafkaContext {
 public:
  using Timer = std::pair<Time, uint64_t>;

  // `home` runs tasks on that thread, and any other may post to it.
  KafkaContext(StreamService& streams, std::shared_ptr<Executor> home, Time now, uint64_t seed)
      : streams_(streams), home_(std::move(home)), now_(now), random_(seed) {}

  Time now() const { return now_; }
  uint64_t random() { return random_(); }

  Timer after(Duration delay, std::function<void()> task);
  void cancel(const Timer& timer) { timers_.erase(timer); }
  // Moves the time on, and runs the timers that are due.
  void advance(Time now);
  Time deadline() const { return timers_.empty() ? Time::max() : timers_.begin()->first.first; }

  // As in StreamService, but each answer comes later, on this thread.
  void publish(Publication publication, StreamDone done);
  void read(PageQuery query, StreamReply<StreamPage> reply);
  void find(std::string name, StreamReply<StreamSummary> reply);
  void describe(std::string name, StreamReply<StreamReport> reply);
  void list(StreamReply<std::vector<StreamReport>> reply);
  void cluster(StreamReply<ClusterReport> reply);
  void put_stream(std::string name, StreamService::SettingsEdit edit, StreamDone done);
  void delete_stream(std::string name, StreamDone done);
  void trim(PartitionId partition, uint64_t before, StreamDone done);

 private:
  template <typename Answer>
  std::function<void(Answer)> at_home(std::function<void(Answer)> reply);

  StreamService& streams_;
  std::shared_ptr<Executor> home_;
  Time now_;
  std::mt19937_64 random_;
  std::map<Timer, std::function<void()>> timers_;
  uint64_t last_timer_ = 0;
};

// Gives a function that calls `done` when it has itself been called `count` times. With a count of
// 0, `done` is called at once.
std::function<void()> countdown(size_t count, std::function<void()> done);

// A Kafka timestamp as a time. Those before 1970, or too far ahead to hold, become the nearest.
Time time_of_stamp(int64_t milliseconds);

}  // namespace freshet
