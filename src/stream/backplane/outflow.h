#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "stream/backplane/congestion.h"
#include "stream/backplane/resends.h"
#include "stream/backplane/wire.h"

namespace freshet {

// A published message, which the flows to all its subscribers share.
struct CachedMessage {
  uint64_t serial = 0;  // in order of publishing
  bool shared = false;  // has several subscribers
  std::string bytes;    // with its prefix
};

// The sending end of a flow: the cache of what is not confirmed, and how much may go out.
// Always floor <= confirmed <= arrived <= sent <= end.
class Outflow {
 public:
  struct Slot {
    uint64_t offset = 0;
    std::shared_ptr<const CachedMessage> message;

    uint64_t end() const { return offset + message->bytes.size(); }
  };
  using Slots = std::deque<Slot>;

  // Gives up on the earlier messages if the cache would pass `cache_bytes`.
  void append(std::shared_ptr<const CachedMessage> message, size_t cache_bytes);

  // Empties the cache. Nothing more goes out until the receiver has moved past it.
  void give_up();

  // Returns whether the receiver has just moved past what was given up.
  bool on_receipt(FlowReceipt receipt, uint64_t seen, uint64_t window);

  FlowRange offer() const { return {floor_, sent_}; }
  uint64_t backlog() const { return end_ - confirmed_; }
  bool awaits_receipt() const { return confirmed_ < sent_ || !open_; }

  uint64_t sent() const { return sent_; }
  uint64_t unsent() const { return end_ - sent_; }
  // What the windows allow. A datagram that starts within them may end beyond.
  uint64_t room() const;
  // `number` is that of the last datagram that carried them.
  void on_sent(uint64_t bytes, uint64_t number);

  std::optional<FlowRange> take_resend(uint64_t most);
  void on_resent(FlowRange range, uint64_t number, size_t datagram_bytes);

  // The slot that holds a cached offset, and those after it.
  Slots::const_iterator slot_at(uint64_t offset) const;
  Slots::const_iterator slots_end() const { return slots_.end(); }
  void copy(FlowRange range, char* out) const;

 private:
  Slots slots_;
  uint64_t floor_ = 0;  // always between two messages
  uint64_t confirmed_ = 0;
  uint64_t arrived_ = 0;  // or lost: no longer on its way
  uint64_t sent_ = 0;
  uint64_t end_ = 0;
  uint64_t sent_number_ = 0;
  bool open_ = false;  // the receiver is known to be at or past the floor
  uint64_t window_ = 0;
  CongestionWindow congestion_;
  Resends resends_;
};

}  // namespace freshet
