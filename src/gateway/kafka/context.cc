#include "gateway/kafka/context.h"

#include <algorithm>

namespace freshet {

KafkaContext::Timer KafkaContext::after(Duration delay, std::function<void()> task) {
  const Timer timer{now_ + delay, ++last_timer_};
  timers_.emplace(timer, std::move(task));
  return timer;
}

void KafkaContext::advance(Time now) {
  now_ = now;
  while (deadline() <= now_) timers_.extract(timers_.begin()).mapped()();
}

template <typename Answer>
std::function<void(Answer)> KafkaContext::at_home(std::function<void(Answer)> reply) {
  return [home = home_, reply = std::move(reply)](Answer answer) {
    home->post([reply, answer = std::move(answer)]() mutable { reply(std::move(answer)); });
  };
}

void KafkaContext::publish(Publication publication, StreamDone done) {
  streams_.publish(std::move(publication), at_home(std::move(done)));
}

void KafkaContext::read(PageQuery query, StreamReply<StreamPage> reply) {
  streams_.read(std::move(query), at_home(std::move(reply)));
}

void KafkaContext::find(std::string name, StreamReply<StreamSummary> reply) {
  streams_.find(std::move(name), at_home(std::move(reply)));
}

void KafkaContext::describe(std::string name, StreamReply<StreamReport> reply) {
  streams_.describe(std::move(name), at_home(std::move(reply)));
}

void KafkaContext::list(StreamReply<std::vector<StreamReport>> reply) {
  streams_.list(at_home(std::move(reply)));
}

void KafkaContext::cluster(StreamReply<ClusterReport> reply) {
  streams_.cluster(at_home(std::move(reply)));
}

void KafkaContext::put_stream(std::string name, StreamService::SettingsEdit edit, StreamDone done) {
  streams_.put_stream(std::move(name), std::move(edit), at_home(std::move(done)));
}

void KafkaContext::delete_stream(std::string name, StreamDone done) {
  streams_.delete_stream(std::move(name), at_home(std::move(done)));
}

void KafkaContext::trim(PartitionId partition, uint64_t before, StreamDone done) {
  streams_.trim(partition, before, at_home(std::move(done)));
}

std::function<void()> countdown(size_t count, std::function<void()> done) {
  if (count == 0) done();
  return [left = std::make_shared<size_t>(count), done = std::move(done)] {
    if (--*left == 0) done();
  };
}

Time time_of_stamp(int64_t milliseconds) {
  constexpr int64_t kLatest = INT64_MAX / 2000;
  return Time(Milliseconds(std::clamp<int64_t>(milliseconds, 0, kLatest)));
}

}  // namespace freshet
