#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "stream/backplane/wire.h"

namespace freshet {

// Decides what of a flow to send again. It needs no timer: a hole that was sent again is lost again
// once the receiver has seen a later datagram and still lists it.
class Resends {
 public:
  // `seen` is the highest number of a datagram that the receiver had when it listed the holes.
  void on_holes(std::span<const FlowRange> holes, uint64_t seen);

  // Takes up to `most` bytes of the first hole that is due.
  std::optional<FlowRange> take(uint64_t most);

  // `number` is that of the last datagram that carried the range.
  void on_sent(FlowRange range, uint64_t number);

  uint64_t bytes_in_flight() const { return bytes_in_flight_; }

 private:
  struct Resent {
    FlowRange range;
    uint64_t number = 0;
  };

  std::vector<FlowRange> due_;  // last first
  std::vector<Resent> in_flight_;
  uint64_t bytes_in_flight_ = 0;
};

}  // namespace freshet
