// One measurement of one broker, printed as JSON. streams.py starts the servers and runs this.

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <span>
#include <vector>

#include "broker.h"

namespace freshet {
namespace {

using Stopwatch = std::chrono::steady_clock;

double seconds_since(Stopwatch::time_point start) {
  return std::chrono::duration<double>(Stopwatch::now() - start).count();
}

// Messages of 100 bytes, which count up in decimal.
class NumberedMessages {
 public:
  NumberedMessages() {
    constexpr size_t kLetters = 88;
    for (size_t i = 0; i < kLetters; ++i) text_ += static_cast<char>('a' + i * i % 26);
    text_ += "000000000000";
  }

  std::string_view next() {
    auto digit = text_.rbegin();
    for (; *digit == '9'; ++digit) *digit = '0';
    ++*digit;
    return text_;
  }

 private:
  std::string text_;
};

// Checks that every message arrives whole, once, and in order.
class Checker {
 public:
  void receive(std::string_view value) {
    if (value != expected_.next()) {
      fmt::print(stderr, "message {} is wrong: {}\n", received_.load(), value);
      std::_Exit(EXIT_FAILURE);
    }
    if (++received_ == awaited_) {
      arrived_ = true;
      arrived_.notify_one();
    }
  }

  // Call it before the last of them is published.
  void expect(uint64_t count) {
    arrived_ = false;
    awaited_ = count;
  }
  void wait() const { arrived_.wait(false); }

 private:
  NumberedMessages expected_;
  std::atomic<uint64_t> received_ = 0;
  std::atomic<uint64_t> awaited_ = 0;
  std::atomic<bool> arrived_ = false;
};

// From the first send until the publisher has every confirmation and the subscriber every message.
// A tenth as many go first, untimed.
void measure_rate(BenchBroker& broker, Checker* checker, uint64_t count) {
  NumberedMessages messages;
  uint64_t sent = 0;
  const auto pass = [&](uint64_t more) {
    if (checker != nullptr) checker->expect(sent + more);
    for (const uint64_t end = sent + more; sent < end; ++sent) broker.publish(messages.next());
    broker.flush();
    if (checker != nullptr) checker->wait();
  };
  pass(count / 10 + 1);
  const auto start = Stopwatch::now();
  pass(count);
  fmt::print("{{\"rate\": {}}}\n", static_cast<double>(count) / seconds_since(start));
}

// From the send of a lone message until the subscriber has it.
void measure_latency(BenchBroker& broker, Checker& checker, uint64_t count) {
  const uint64_t warm_up = count / 10;
  NumberedMessages messages;
  std::vector<double> microseconds;
  for (uint64_t i = 0; i < warm_up + count; ++i) {
    checker.expect(i + 1);
    const auto start = Stopwatch::now();
    broker.publish(messages.next());
    checker.wait();
    if (i >= warm_up) microseconds.push_back(seconds_since(start) * 1e6);
    broker.flush();
  }
  std::ranges::sort(microseconds);
  fmt::print("{{\"median\": {}, \"p99\": {}}}\n", microseconds[count / 2],
             microseconds[count * 99 / 100]);
}

void measure(std::span<const std::string> words) {
  const std::string& who = words[0];
  const std::string& what = words[1];
  const uint64_t count = std::stoull(words[4]);
  Checker checker;
  const auto broker = who == "nats" ? open_nats(words[2], words[3], what == "latency")
                                    : open_freshet(words[2], words[3], who == "synced");
  if (what == "unread") return measure_rate(*broker, nullptr, count);
  broker->subscribe([&](std::string_view value) { checker.receive(value); });
  what == "rate" ? measure_rate(*broker, &checker, count)
                 : measure_latency(*broker, checker, count);
}

}  // namespace
}  // namespace freshet

int main(int argc, char** argv) try {
  if (argc != 6) {
    fmt::print(stderr,
               "usage: streams_bench held|synced|nats rate|unread|latency URL STREAM COUNT\n");
    return 2;
  }
  freshet::measure(std::vector<std::string>(argv + 1, argv + argc));
  return 0;
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
  return 1;
}
