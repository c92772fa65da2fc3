#include "router/shard_thread.h"

#include <cstdlib>

#include "platform/logging.h"
#include "platform/worker_thread.h"

namespace freshet {
namespace {

constexpr size_t kMostQueuedTasks = 16'384;
constexpr Duration kLongestSleep = std::chrono::minutes(1);

}  // namespace

ShardThread::ShardThread(ShardId id, Journal& journal, const Catalog& catalog, ShardOptions options,
                         const Surroundings& surroundings)
    : id_(id), surroundings_(surroundings), shard_(id, journal, catalog, options) {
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

void ShardThread::post(Task task) {
  ++queued_;
  {
    const std::lock_guard lock(signal_->mutex);
    signal_->tasks.push_back(std::move(task));
  }
  signal_->wake.notify_one();
}

void ShardThread::run() {
  name_this_thread(fmt::format("shard-{}", id_));
  Result<Time> due = end_round();
  loaded_.set_value(due.ok() ? Status() : due.error());
  if (!due.ok()) return;

  for (std::vector<Task> tasks; !take(tasks, *due, shard_.idle()); tasks.clear()) {
    run_tasks(tasks);
    due = end_round();
    if (!due.ok()) {
      log_error(fmt::format("shard {} cannot read its journal: {}", id_, due.error().message));
      std::_Exit(EXIT_FAILURE);
    }
    busy_.worked_until(surroundings_.clock.now());
  }
}

void ShardThread::run_tasks(std::vector<Task>& tasks) {
  const Time woken = surroundings_.clock.now();
  busy_.rested_until(woken);
  CpuPressure* const pressure = surroundings_.pressure;
  shard_.set_load(std::max(busy_.value(), pressure != nullptr ? pressure->share(woken) : 0));
  for (Task& task : tasks) {
    --queued_;
    std::exchange(task, nullptr)(shard_, surroundings_.clock.now());
  }
}

Result<Time> ShardThread::end_round() {
  Result<Time> due = shard_.end_round(surroundings_.clock.now());
  ready_ = shard_.ready();
  for (Parcel& parcel : shard_.take_parcels()) surroundings_.deliver(std::move(parcel));
  return due;
}

bool ShardThread::take(std::vector<Task>& tasks, Time due, bool idle) {
  Signal& signal = *signal_;
  const Time now = surroundings_.clock.now();
  std::unique_lock lock(signal.mutex);
  signal.wake.wait_for(lock, std::clamp(due, now, now + kLongestSleep) - now, [&] {
    return !signal.tasks.empty() || signal.announced || (signal.stopping && idle);
  });
  signal.announced = false;
  tasks.swap(signal.tasks);
  return signal.stopping && idle && tasks.empty();
}

}  // namespace freshet
