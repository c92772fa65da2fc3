#pragma once

#include <stop_token>

#include "freshet/client.h"
#include "freshet/message.h"

namespace freshet::sdk {

struct ReaderOptions {
  static constexpr uint64_t kEnd = UINT64_MAX;
  static constexpr uint64_t kMajority = 0;

  uint32_t partition = 0;
  std::optional<uint64_t> start;  // a sequence or kEnd; by default, the oldest that is kept
  std::optional<uint64_t> level;  // a number of copies or kMajority; by default, the stream's
  std::optional<bool> synced;
  std::string producer;  // only this one's messages
  bool follow = true;    // wait for more, instead of ending with what is visible
  // Told why the level shows nothing new, whenever the server says so.
  std::function<void(std::string_view)> on_waiting;
};

// A message as it is read. Its views last until the visitor returns.
struct Delivery : Message {
  uint64_t sequence = 0;  // in the partition
  std::string_view producer;
  uint64_t producer_sequence = 0;
  uint64_t lane = 0;
  uint64_t lane_sequence = 0;
  uint64_t epoch = 0;
  int64_t time = 0;  // milliseconds since 1970
};

// One partition's messages, each once and in order, through whichever server answers.
class Reader {
 public:
  using OnMessage = std::function<bool(const Delivery&)>;
  // Every message from this sequence on is cancelled, and reading goes on from there.
  using OnRetraction = std::function<void(uint64_t sequence)>;

  // Fixes where it starts before it returns.
  Reader(Client client, std::string_view stream, ReaderOptions options = {});
  ~Reader();

  // Until `on_message` gives false, or a stop. A later call goes on from there. Below a synced
  // majority, give `on_retraction`: without it, a retraction throws Error.
  void read(const OnMessage& on_message, const OnRetraction& on_retraction = nullptr,
            const std::stop_token& stop = {});
  // The sequence of the next message.
  uint64_t position() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace freshet::sdk
