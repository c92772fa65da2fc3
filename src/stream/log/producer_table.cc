#include "stream/log/producer_table.h"

#include <algorithm>
#include <utility>

namespace freshet {

ProducerTable::ProducerTable(ProducerSnapshot snapshot)
    : now_(std::move(snapshot)), settled_(now_.offset) {}

std::optional<ProducerSequence> ProducerTable::next_of(std::string_view producer) const {
  const auto found = now_.producers.find(producer);
  if (found == now_.producers.end()) return {};
  const ProducedBatch& last = found->second.back();
  return ProducerSequence{static_cast<uint64_t>(last.first) + last.count};
}

std::vector<ProducedBatch> ProducerTable::batches_of(std::string_view producer) const {
  const auto found = now_.producers.find(producer);
  return found == now_.producers.end() ? std::vector<ProducedBatch>() : found->second;
}

void ProducerTable::fold(const LogRecord& record) {
  if (record.start.offset != now_.offset) return;
  now_.offset = record.end().offset;
  const MessageBatch& batch = record.batch;
  if (batch.producer.empty()) return;

  Undo& undo = undo_.emplace_back(Undo{record.start.offset, std::string(batch.producer)});
  std::vector<ProducedBatch>& batches = now_.producers[undo.producer];
  if (batches.size() == kBatchesKept) {
    undo.pushed_out = batches.front();
    batches.erase(batches.begin());
  }
  batches.push_back({batch.producer_sequence, batch.count, record.start});
}

void ProducerTable::Undo::apply(ProducerSnapshot& table) const {
  const auto found = table.producers.find(producer);
  std::vector<ProducedBatch>& batches = found->second;
  batches.pop_back();
  if (pushed_out) batches.insert(batches.begin(), *pushed_out);
  if (batches.empty()) table.producers.erase(found);
}

void ProducerTable::cut(uint64_t offset) {
  for (; !undo_.empty() && undo_.back().offset >= offset; undo_.pop_back()) {
    undo_.back().apply(now_);
  }
  now_.offset = std::clamp(offset, settled_, now_.offset);
}

void ProducerTable::settle(uint64_t offset) {
  settled_ = std::clamp(offset, settled_, now_.offset);
  while (!undo_.empty() && undo_.front().offset < settled_) undo_.pop_front();
  if (now_.producers.size() > kMostProducers + undo_.size()) forget_oldest();
}

void ProducerTable::forget_oldest() {
  std::vector<uint64_t> offsets;
  offsets.reserve(now_.producers.size());
  for (const auto& [name, batches] : now_.producers) offsets.push_back(batches.back().start.offset);
  const auto nth = offsets.begin() + kMostProducers / 4;
  std::ranges::nth_element(offsets, nth);
  std::erase_if(now_.producers,
                [&](const auto& each) { return each.second.back().start.offset < *nth; });
}

ProducerSnapshot ProducerTable::snapshot() const {
  ProducerSnapshot table = now_;
  for (size_t i = undo_.size(); i-- > 0;) undo_[i].apply(table);
  table.offset = settled_;
  return table;
}

}  // namespace freshet
