#include "scheduler/memory_watch.h"

namespace freshet {
namespace {

constexpr int64_t kSmallWaveBytes = 8 << 20;

// With its stale links, its reminder and its part of the frame.
constexpr size_t kEventBytes = 1024;
// With its chain, the sender's copy and the parcel's.
constexpr size_t kLetterBytes = 1024;
constexpr size_t kNodeEntryBytes = 16;
constexpr size_t kFieldEntryBytes = 10;
// The frame, the journal's buffer as it grows, and the part of a snapshot that keeps pace.
constexpr size_t kCopiesOfFrame = 4;

size_t entry_bytes(const Store& store, const Changes& changes, const Changes::Node& change) {
  size_t bytes = kNodeEntryBytes + store.info(change.node).id.size();
  for (const FieldId field : change.fields.in(changes.numbers)) {
    const Column& column = store.table(change.node.type).columns[field];
    bytes += kFieldEntryBytes;
    if (!holds_text(column.kind())) continue;
    if (const Datum value = column.get(change.node.row); value.ok()) bytes += value.text().size();
  }
  return bytes;
}

}  // namespace

void MemoryWatch::look(size_t events) {
  const int64_t spare = (*spare_)();
  if (!spare_at_first_) spare_at_first_ = spare;
  const auto to_come = static_cast<int64_t>(events * kEventBytes);
  ran_out_ = *spare_at_first_ - spare + to_come > kSmallWaveBytes && to_come > spare;
}

void MemoryWatch::weigh(const Store& store, const Changes& changes) {
  if (spare_ == nullptr) return;
  size_t bytes = changes.delayed.size() * kEventBytes;
  for (const Changes::Node& change : changes.nodes)
    bytes += kCopiesOfFrame * entry_bytes(store, changes, change);
  for (const Changes::Export& exported : changes.exports) {
    bytes +=
        kLetterBytes + kCopiesOfFrame * entry_bytes(store, changes, changes.nodes[exported.change]);
  }
  const auto needed = static_cast<int64_t>(bytes);
  if (needed > kSmallWaveBytes && needed > (*spare_)()) ran_out_ = true;
}

}  // namespace freshet
