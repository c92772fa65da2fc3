#include "router/shard_pool.h"

#include <algorithm>

#include "shard/placement.h"

namespace freshet {

// Any thread may post to any other, so all exist before the first starts and until the last stops.
ShardPool::ShardPool(DataFolder& folder, const Clock& clock, const ShardOptions& options,
                     bool measure_pressure)
    : surroundings_{clock, measure_pressure ? &pressure_ : nullptr,
                    [this](Parcel parcel) { deliver(std::move(parcel)); },
                    [this](std::vector<ScriptJob> jobs) { scripts_.submit(std::move(jobs)); }},
      scripts_(std::max(std::thread::hardware_concurrency(), 1U),
               [this](ShardId id, std::vector<ScriptOutcome> outcomes) {
                 hand_back(id, std::move(outcomes));
               }) {
  for (ShardId id = 0; id < folder.catalog().shards; ++id) {
    threads_.push_back(std::make_unique<ShardThread>(id, folder.shard_journal(id), folder.catalog(),
                                                     options, surroundings_));
  }
  for (const auto& thread : threads_) thread->start();
}

ShardPool::~ShardPool() {
  stopping_ = true;
  for (const auto& thread : threads_) thread->stop();
}

ShardThread& ShardPool::owner_of(std::string_view space) {
  return *threads_[shard_of(space, size())];
}

bool ShardPool::ready() const {
  return std::ranges::all_of(threads_, [](const auto& thread) { return thread->ready(); });
}

bool ShardPool::has_room() const {
  return std::ranges::all_of(threads_, [](const auto& thread) { return thread->has_room(); });
}

size_t ShardPool::queued() const {
  size_t tasks = 0;
  for (const auto& thread : threads_) tasks += thread->queued();
  return tasks;
}

void ShardPool::post_to_all(const ShardThread::Task& task) {
  for (const auto& thread : threads_) thread->post(task);
}

void ShardPool::deliver(Parcel parcel) {
  // A loop could keep the threads from ever stopping. What is dropped is sent again after a start.
  if (stopping_) return;
  ShardThread& receiver = *threads_.at(parcel.to);
  receiver.post(
      [parcel = std::move(parcel)](Shard& shard, Time now) { shard.receive(parcel, now); });
}

void ShardPool::hand_back(ShardId id, std::vector<ScriptOutcome> outcomes) {
  if (stopping_) return;
  threads_.at(id)->post([outcomes = std::move(outcomes)](Shard& shard, Time now) mutable {
    for (ScriptOutcome& outcome : outcomes) shard.finish_script(std::move(outcome), now);
  });
}

}  // namespace freshet
