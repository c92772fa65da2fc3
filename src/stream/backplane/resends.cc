#include "stream/backplane/resends.h"

#include <algorithm>

namespace freshet {

void Resends::on_holes(std::span<const FlowRange> holes, uint64_t seen) {
  std::erase_if(in_flight_, [&](const Resent& resent) { return resent.number <= seen; });
  std::sort(in_flight_.begin(), in_flight_.end(),
            [](const Resent& a, const Resent& b) { return a.range.begin < b.range.begin; });
  bytes_in_flight_ = 0;
  for (const Resent& resent : in_flight_) bytes_in_flight_ += resent.range.size();

  due_.clear();
  for (FlowRange hole : holes) {
    for (const Resent& resent : in_flight_) {
      if (resent.range.begin >= hole.end) break;
      if (resent.range.begin > hole.begin) due_.push_back({hole.begin, resent.range.begin});
      hole.begin = std::max(hole.begin, resent.range.end);
    }
    if (hole.begin < hole.end) due_.push_back(hole);
  }
  std::reverse(due_.begin(), due_.end());
}

std::optional<FlowRange> Resends::take(uint64_t most) {
  if (due_.empty()) return std::nullopt;
  FlowRange& hole = due_.back();
  const FlowRange taken{hole.begin, hole.begin + std::min(most, hole.size())};
  hole.begin = taken.end;
  if (hole.size() == 0) due_.pop_back();
  return taken;
}

void Resends::on_sent(FlowRange range, uint64_t number) {
  in_flight_.push_back({range, number});
  bytes_in_flight_ += range.size();
}

}  // namespace freshet
