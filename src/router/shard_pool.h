#pragma once

#include <atomic>
#include <memory>
#include <string_view>
#include <vector>

#include "agent/lua/script_pool.h"
#include "router/data_folder.h"
#include "router/shard_thread.h"

namespace freshet {

inline Error queue_full() { return {ErrorKind::kBusy, "too many requests are waiting"}; }

// The threads of all of a folder's shards, the post between them, and the threads of their scripts.
class ShardPool {
 public:
  // Starts them. The folder and the clock must outlive it.
  ShardPool(DataFolder& folder, const Clock& clock, const ShardOptions& options,
            bool measure_pressure);
  ~ShardPool();

  size_t size() const { return threads_.size(); }
  ShardThread& operator[](size_t shard) { return *threads_[shard]; }
  ShardThread& owner_of(std::string_view space);

  bool ready() const;
  size_t queued() const;
  // On every shard.
  bool has_room() const;
  void post_to_all(const ShardThread::Task& task);

 private:
  void deliver(Parcel parcel);
  void hand_back(ShardId id, std::vector<ScriptOutcome> outcomes);

  CpuPressure pressure_;
  ShardThread::Surroundings surroundings_;
  std::atomic<bool> stopping_ = false;
  std::vector<std::unique_ptr<ShardThread>> threads_;
  ScriptPool scripts_;
};

}  // namespace freshet
