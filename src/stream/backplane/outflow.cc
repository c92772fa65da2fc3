#include "stream/backplane/outflow.h"

#include <algorithm>
#include <utility>

namespace freshet {

void Outflow::append(std::shared_ptr<const CachedMessage> message, size_t cache_bytes) {
  const size_t size = message->bytes.size();
  // All goes, not just the oldest: the subscriber then has one gap, and not one at every message.
  if (backlog() > 0 && backlog() + size > cache_bytes) give_up();
  slots_.push_back({end_, std::move(message)});
  end_ += size;
}

void Outflow::give_up() {
  slots_.clear();
  resends_ = {};
  floor_ = confirmed_ = arrived_ = sent_ = end_;
  open_ = false;
}

bool Outflow::on_receipt(FlowReceipt receipt, uint64_t seen, uint64_t window) {
  if (receipt.received < floor_ || receipt.highest > sent_) return false;
  if (receipt.received < confirmed_) {
    // The receiver has started over, having listened to another node of our number meanwhile.
    give_up();
    return false;
  }
  confirmed_ = receipt.received;
  while (!slots_.empty() && slots_.front().end() <= confirmed_) slots_.pop_front();
  // A later datagram, perhaps of another flow, has overtaken this flow's tail.
  if (seen >= sent_number_ && receipt.highest < sent_) {
    receipt.missing.push_back({std::exchange(receipt.highest, sent_), sent_});
  }
  if (receipt.highest > arrived_) {
    congestion_.on_arrived(receipt.highest - arrived_, sent_ - arrived_);
    arrived_ = receipt.highest;
  }
  resends_.on_holes(receipt.missing, seen);
  window_ = window;
  return !std::exchange(open_, true);
}

uint64_t Outflow::room() const {
  if (!open_) return 0;
  const auto left = [](uint64_t limit, uint64_t used) { return limit - std::min(limit, used); };
  return std::min(left(window_, sent_ - confirmed_),
                  left(congestion_.bytes(), sent_ - arrived_ + resends_.bytes_in_flight()));
}

void Outflow::on_sent(uint64_t bytes, uint64_t number) {
  sent_ += bytes;
  sent_number_ = number;
}

std::optional<FlowRange> Outflow::take_resend(uint64_t most) {
  if (resends_.bytes_in_flight() >= congestion_.bytes()) return std::nullopt;
  return resends_.take(most);
}

void Outflow::on_resent(FlowRange range, uint64_t number, size_t datagram_bytes) {
  resends_.on_sent(range, number);
  congestion_.on_lost(range, sent_, datagram_bytes);
}

Outflow::Slots::const_iterator Outflow::slot_at(uint64_t offset) const {
  return std::prev(std::partition_point(slots_.begin(), slots_.end(),
                                        [&](const Slot& slot) { return slot.offset <= offset; }));
}

void Outflow::copy(FlowRange range, char* out) const {
  for (auto slot = slot_at(range.begin); range.size() > 0; ++slot) {
    const size_t copied = slot->message->bytes.copy(out, range.size(), range.begin - slot->offset);
    out += copied;
    range.begin += copied;
  }
}

}  // namespace freshet
