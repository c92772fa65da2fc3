#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "gateway/kafka/broker.h"

namespace freshet {

inline constexpr size_t kMaxKafkaRequestBytes = 64 << 20;

// One client's connection, as bytes in and bytes out. Replies keep the order of the requests. Each
// request waits for those before it, except that Produce requests in a row are served together.
class KafkaSession {
 public:
  // `wake` asks for a call to step(), later. It may be called after the session has ended.
  KafkaSession(KafkaBroker& broker, std::string host, std::function<void()> wake)
      : broker_(broker), host_(std::move(host)), wake_(std::move(wake)) {}

  // False while a whole request is waiting for its turn.
  bool wants_input() const;
  void receive(std::string_view bytes) { input_ += bytes; }

  // Starts the requests whose turn has come, and moves replies to the output.
  void step();

  std::string_view output() const { return std::string_view(output_).substr(sent_); }
  void sent(size_t bytes);

  // It is to be closed once the output is sent. The text is for the log.
  const std::string& refusal() const { return refusal_; }
  bool is_serving() const { return !calls_.empty(); }
  size_t held_bytes() const { return input_.size() + calls_bytes() + output_.size(); }

 private:
  // The size that the next request claims, and whether all of it has come.
  std::pair<size_t, bool> next_request() const;
  size_t calls_bytes() const;
  bool start_next();
  void collect();

  KafkaBroker& broker_;
  std::string host_;
  std::function<void()> wake_;
  std::string input_;
  size_t taken_ = 0;  // of the input
  std::deque<KafkaCallPtr> calls_;
  std::string output_;
  size_t sent_ = 0;
  std::string refusal_;
};

}  // namespace freshet
