#include "stream/partition/status.h"

#include <algorithm>
#include <utility>

namespace freshet {

const std::vector<CopyStatus>& StatusBoard::of(PartitionId partition) const {
  static const std::vector<CopyStatus> none;
  const auto found = copies_.find(partition);
  return found == copies_.end() ? none : found->second;
}

const CopyStatus* StatusBoard::find(PartitionId partition, MemberId member) const {
  for (const CopyStatus& copy : of(partition)) {
    if (copy.member() == member) return &copy;
  }
  return nullptr;
}

const CopyStatus* StatusBoard::live(PartitionId partition, Seat seat) const {
  const CopyStatus* copy = find(partition, member_of(seat));
  return copy && copy->seat == seat && in_touch(copy->member()) ? copy : nullptr;
}

const CopyStatus* StatusBoard::appender(PartitionId partition) const {
  const CopyStatus* best = nullptr;
  for (const CopyStatus& copy : of(partition)) {
    if (!in_touch(copy.member())) continue;
    if (!best || copy.promise > best->promise ||
        (copy.promise == best->promise && copy.stance == Stance::kAppending)) {
      best = &copy;
    }
  }
  return best && best->stance == Stance::kAppending ? best : nullptr;
}

const MemberPresence& StatusBoard::member(MemberId member) const {
  static const MemberPresence unknown;
  const auto found = members_.find(member);
  return found == members_.end() ? unknown : found->second;
}

void StatusBoard::post(MemberId member, CopyStatus status) {
  const auto place = copies_.try_emplace(status.partition).first;
  std::vector<CopyStatus>& copies = place->second;
  const auto old = std::ranges::find(copies, member, &CopyStatus::member);
  if (status.seat == 0) {
    if (old != copies.end()) copies.erase(old);
    if (copies.empty()) copies_.erase(place);
  } else if (old != copies.end()) {
    *old = std::move(status);
  } else {
    copies.push_back(std::move(status));
  }
}

void StatusBoard::erase_copies_of(MemberId member) {
  for (auto& [partition, copies] : copies_) {
    std::erase_if(copies, [&](const CopyStatus& copy) { return copy.member() == member; });
  }
  std::erase_if(copies_, [](const auto& each) { return each.second.empty(); });
}

}  // namespace freshet
