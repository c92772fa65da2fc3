#include "stream/backplane/inflow.h"

#include <algorithm>

namespace freshet {
namespace {

uint64_t end_of(const std::pair<const uint64_t, std::string>& piece) {
  return piece.first + piece.second.size();
}

}  // namespace

void Inflow::start_at(uint64_t offset) {
  received_ = highest_ = offset;
  early_.clear();
  assembler_.reset();
}

bool Inflow::take(uint64_t offset, std::string_view bytes) {
  if (offset + bytes.size() <= received_) return false;
  expect(offset + bytes.size());
  if (offset > received_) return hold(offset, bytes);
  deliver(offset, bytes);
  while (!early_.empty() && early_.begin()->first <= received_) {
    const auto piece = early_.extract(early_.begin());
    deliver(piece.key(), piece.mapped());
  }
  return true;
}

bool Inflow::hold(uint64_t offset, std::string_view bytes) {
  const uint64_t end = offset + bytes.size();
  auto next = early_.upper_bound(offset);
  const bool joins = next != early_.begin() && end_of(*std::prev(next)) >= offset;
  const auto piece = joins ? std::prev(next) : early_.emplace_hint(next, offset, std::string());
  while (next != early_.end() && end_of(*next) <= end) next = early_.erase(next);

  const uint64_t from = end_of(*piece);
  const uint64_t to = next == early_.end() ? end : std::min(end, next->first);
  if (to <= from) return false;
  piece->second.append(bytes.substr(from - offset, to - from));
  return true;
}

void Inflow::deliver(uint64_t offset, std::string_view bytes) {
  bytes.remove_prefix(std::min<uint64_t>(bytes.size(), received_ - offset));
  received_ += bytes.size();
  assembler_.feed(bytes, sender_, listener_);
}

FlowReceipt Inflow::receipt(size_t most_holes) const {
  FlowReceipt receipt{.received = received_, .highest = highest_};
  uint64_t known = received_;
  for (const auto& piece : early_) {
    if (piece.first > known) receipt.missing.push_back({known, piece.first});
    if (receipt.missing.size() == most_holes) return receipt;
    known = end_of(piece);
  }
  if (known < highest_) receipt.missing.push_back({known, highest_});
  return receipt;
}

}  // namespace freshet
