#include "router/shard_thread.h"

#include <cstdlib>

#include "platform/logging.h"
#include "platform/worker_thread.h"
#include "shard/placement.h"

namespace freshet {
namespace {

constexpr size_t kMostQueuedTasks = 16'384;
// Less than a sync takes, so that the disk always finds a frame that has just been finished.
constexpr Duration kRoundTime = std::chrono::microseconds(200);
constexpr Duration kLongestSleep = std::chrono::minutes(1);

}  // namespace

ShardThread::ShardThread(ShardId id, Journal& journal, const Catalog& catalog, ShardOptions options,
                         const Surroundings& surroundings)
    : id_(id), surroundings_(surroundings), shard_(id, journal, catalog, std::move(options)) {
  journal.watch([signal = signal_] {
    {
      const std::lock_guard lock(signal->mutex);
      signal->announced = true;
    }
    signal->wake.notify_one();
  });
}

void ShardThread::start() {
  thread_ = std::thread([this] { run(); });
}

void ShardThread::stop() {
  {
    const std::lock_guard lock(signal_->mutex);
    signal_->stopping = true;
  }
  signal_->wake.notify_one();
  thread_.join();
}

bool ShardThread::has_room() const { return queued_ < kMostQueuedTasks; }

void ShardThread::post(std::string_view space, Task task) {
  post_in_lane(1 + hash_of_node(space, "") % (FairQueue<Task>::kLanes - 1), std::move(task));
}

void ShardThread::post_in_lane(size_t lane, Task task) {
  ++queued_;
  {
    const std::lock_guard lock(signal_->mutex);
    signal_->tasks.emplace_back(lane, std::move(task));
  }
  signal_->wake.notify_one();
}

void ShardThread::run() {
  name_this_thread(fmt::format("shard-{}", id_));
  Result<Time> due = end_round();
  loaded_.set_value(due.ok() ? Status() : due.error());
  if (!due.ok()) return;

  while (!take(*due, shard_.idle())) {
    run_tasks();
    due = end_round();
    if (!due.ok()) {
      log_error(fmt::format("shard {} cannot read its journal: {}", id_, due.error().message));
      std::_Exit(EXIT_FAILURE);
    }
    busy_.worked_until(surroundings_.clock.now());
  }
}

void ShardThread::run_tasks() {
  const Time woken = surroundings_.clock.now();
  busy_.rested_until(woken);
  CpuPressure* const pressure = surroundings_.pressure;
  shard_.set_load(std::max(busy_.value(), pressure != nullptr ? pressure->share(woken) : 0));
  // The clock may be set back, which ends the round too.
  for (Time now = woken; !tasks_.empty() && now >= woken && now < woken + kRoundTime;) {
    --queued_;
    tasks_.pop()(shard_, now);
    const Time began = std::exchange(now, surroundings_.clock.now());
    tasks_.charge(now - began);
  }
}

Result<Time> ShardThread::end_round() {
  Result<Time> due = shard_.end_round(surroundings_.clock.now(), !tasks_.empty());
  ready_ = shard_.ready();
  for (Parcel& parcel : shard_.take_parcels()) surroundings_.deliver(std::move(parcel));
  if (std::vector<ScriptJob> jobs = shard_.take_scripts(); !jobs.empty())
    surroundings_.run_scripts(std::move(jobs));
  return due;
}

bool ShardThread::take(Time due, bool idle) {
  Signal& signal = *signal_;
  const Time now = surroundings_.clock.now();
  std::unique_lock lock(signal.mutex);
  signal.wake.wait_for(lock, std::clamp(due, now, now + kLongestSleep) - now, [&] {
    return !tasks_.empty() || !signal.tasks.empty() || signal.announced ||
           (signal.stopping && idle);
  });
  signal.announced = false;
  taken_.swap(signal.tasks);
  const bool stopping = signal.stopping;
  lock.unlock();
  for (auto& [lane, task] : taken_) tasks_.push(lane, std::move(task));
  taken_.clear();
  return stopping && idle && tasks_.empty();
}

}  // namespace freshet
