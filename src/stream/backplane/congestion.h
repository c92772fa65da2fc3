#pragma once

#include <algorithm>
#include <cstdint>

namespace freshet {

// How many bytes of a flow may be on their way. It shrinks by what is lost and grows by a sixteenth
// of what arrives, so scattered loss below one in sixteen costs nothing, and a full queue, which
// loses more, stops the growth. Halving at each loss would hold it to a dozen datagrams at 1%.
class CongestionWindow {
 public:
  static constexpr uint64_t kLeastBytes = 32 << 10;

  uint64_t bytes() const { return bytes_; }

  // A window that is not in use has proved nothing, and does not grow.
  void on_arrived(uint64_t arrived, uint64_t in_flight) {
    if (2 * in_flight >= bytes_) bytes_ += arrived / 16;
  }

  void on_lost(uint64_t lost) { bytes_ -= std::min(lost, bytes_ - kLeastBytes); }

 private:
  uint64_t bytes_ = 4 * kLeastBytes;
};

}  // namespace freshet
