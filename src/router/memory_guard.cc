#include "router/memory_guard.h"

#include <algorithm>

namespace freshet {
namespace {

// Each covers the stored thing, its undo record and its part of the frame and the answer.
constexpr uint64_t kNodeBytes = 768;
constexpr uint64_t kCellBytes = 64;
constexpr uint64_t kLinkBytes = 256;
constexpr uint64_t kCopiesOfText = 5;

uint64_t whole_mebibytes(uint64_t bytes) { return (bytes + (1 << 20) - 1) >> 20; }

size_t field_count(const Model& model, std::string_view type) {
  const auto found = std::ranges::find(model.types, type, &Type::name);
  return found == model.types.end() ? 0 : found->fields.size();
}

}  // namespace

void MemoryGuard::set_limit(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  limit_ = bytes != 0 ? bytes : gauge_.capacity / 5 * 4;
}

Result<MemoryGuard::Reservation> MemoryGuard::reserve(uint64_t bytes, Time now) {
  const std::lock_guard lock(mutex_);
  const auto fits = [&] { return resident_ + unsampled_ + reserved_ + bytes <= limit_; };
  if (now - sampled_at_ >= kSampleInterval || (unsampled_ != 0 && !fits())) sample(now);
  if (fits()) {
    reserved_ += bytes;
    return Reservation(this, [bytes](MemoryGuard* guard) { guard->settle(bytes); });
  }
  release(now);
  return fail(ErrorKind::kBusy,
              "memory is short: {} MiB are taken, this may need {} more, and memory_limit allows "
              "{}; send less at once, delete nodes, or raise memory_limit in /v1/settings",
              whole_mebibytes(resident_ + reserved_), whole_mebibytes(bytes),
              whole_mebibytes(limit_));
}

int64_t MemoryGuard::spare(Time now) {
  const std::lock_guard lock(mutex_);
  if (now - sampled_at_ >= kCloseSampleInterval) sample(now);
  if (resident_ > limit_) release(now);
  return static_cast<int64_t>(std::min<uint64_t>(limit_, INT64_MAX)) -
         static_cast<int64_t>(resident_);
}

void MemoryGuard::sample(Time now) {
  resident_ = gauge_.resident();
  unsampled_ = 0;
  sampled_at_ = now;
}

void MemoryGuard::release(Time now) {
  if (now - released_at_ < kReleaseInterval) return;
  released_at_ = now;
  gauge_.release();
}

void MemoryGuard::settle(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  reserved_ -= bytes;
  unsampled_ += bytes;
}

bool only_removes(const Batch& batch) {
  return std::ranges::all_of(batch.actions, [](const Action& action) {
    return action.verb == Verb::kDelete || action.verb == Verb::kUnlink;
  });
}

uint64_t bytes_to_apply(const Batch& batch, const Model& model) {
  size_t widest = 0;
  for (const Type& type : model.types) widest = std::max(widest, type.fields.size());
  uint64_t nodes = batch.actions.size();
  uint64_t text = 0;
  for (const Action& action : batch.actions) text += action.node.size();
  for (const Assignment& assignment : batch.assignments) text += assignment.value.text.size();
  for (const Target& target : batch.targets) {
    text += target.to.size();
    if (!target.space.empty()) ++nodes;  // its mirror
  }
  return nodes * (kNodeBytes + widest * kCellBytes) + batch.targets.size() * kLinkBytes +
         text * kCopiesOfText;
}

// Columns that stay are moved and not copied, but every node is ranked again.
uint64_t bytes_to_switch(const std::vector<SpaceView>& spaces, const Model& from, const Model& to) {
  uint64_t cells = 0;
  for (const SpaceView& space : spaces) {
    for (const auto& [type, nodes] : space.nodes_by_type) {
      const size_t before = field_count(from, type);
      cells += nodes * (1 + std::max(field_count(to, type), before) - before);
    }
  }
  return cells * kCellBytes;
}

}  // namespace freshet
