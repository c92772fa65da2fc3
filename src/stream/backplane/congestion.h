#pragma once

#include <algorithm>
#include <cstdint>

#include "stream/backplane/wire.h"

namespace freshet {

// How many bytes of a flow may be on their way. It grows by a sixteenth of what arrives, so a queue
// that is full loses about that much, and it is cut when more than half of that is lost. Scattered
// loss costs nothing, where halving at each loss would hold it to a dozen datagrams at 1%.
class CongestionWindow {
 public:
  static constexpr uint64_t kLeastBytes = 32 << 10;

  uint64_t bytes() const { return bytes_; }

  // A window that is not in use has proved nothing, and does not grow.
  void on_arrived(uint64_t arrived, uint64_t in_flight) {
    if (2 * in_flight >= bytes_) bytes_ += arrived / 16;
    sample_arrived_ += arrived;
    if (sample_arrived_ >= sample_bytes()) sample_arrived_ = sample_lost_ = 0;
  }

  // `sent` is how far the flow has been sent. What left before a cut does not cause another.
  void on_lost(FlowRange lost, uint64_t sent, size_t datagram_bytes) {
    least_sample_bytes_ = kLeastSampleDatagrams * datagram_bytes;
    if (lost.begin < cut_at_) return;
    sample_lost_ += lost.size();
    if (sample_lost_ <= sample_bytes() / 32) return;
    bytes_ = std::max(bytes_ * 2 / 3, kLeastBytes);
    cut_at_ = sent;
    sample_arrived_ = sample_lost_ = 0;
  }

 private:
  static constexpr uint64_t kLeastSampleDatagrams = 128;

  // Loss is judged over a window's worth, but not over so little that chance decides.
  uint64_t sample_bytes() const { return std::max(bytes_, least_sample_bytes_); }

  uint64_t bytes_ = 128 << 10;
  uint64_t least_sample_bytes_ = 0;
  uint64_t sample_arrived_ = 0;
  uint64_t sample_lost_ = 0;
  uint64_t cut_at_ = 0;
};

}  // namespace freshet
