#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>

#include "freshet/message.h"

namespace freshet::sdk {

// One partition's messages that are not yet confirmed, as the bodies of requests.
class Outbox {
 public:
  Outbox(std::string_view producer, uint32_t partition);

  void add(const Message& message);
  bool has_unsent() const { return sent_ < batches_.size() || added_ > sealed_; }
  // The next body to send. It takes whatever has gathered, so nothing waits for company.
  std::shared_ptr<const std::string> take();
  bool sent_only_oldest() const { return sent_ == 1; }
  void rewind() { sent_ = 0; }
  // The stream has this many of the producer's messages. Gives whether that is news.
  bool confirm(uint64_t count);

  size_t bytes() const { return bytes_; }
  uint64_t added() const { return added_; }
  uint64_t confirmed() const { return std::min(added_, seen_); }

 private:
  struct Batch {
    uint64_t end;  // the number after its last message's
    std::shared_ptr<const std::string> body;
  };

  void seal();

  std::string head_;  // of every body, up to its sequence
  std::deque<Batch> batches_;
  size_t sent_ = 0;   // of batches_
  std::string open_;  // the messages from sealed_ to added_
  uint64_t sealed_ = 0;
  uint64_t added_ = 0;
  uint64_t seen_ = 0;  // above added_ while a named producer repeats itself
  size_t bytes_ = 0;
};

}  // namespace freshet::sdk
