#include "router/shard_thread.h"

#include <cstdlib>

#include "platform/logging.h"
#include "platform/worker_thread.h"

namespace freshet {
namespace {

constexpr size_t kMostQueuedTasks = 16'384;
constexpr Duration kLongestSleep = std::chrono::minutes(1);

}  // namespace

ShardThread::ShardThread(ShardId id, Journal& journal, const Clock& clock, NumberedModel model,
                         ShardOptions options)
    : id_(id), clock_(clock), shard_(id, journal, std::move(model), options) {
  journal.watch([signal = signal_] {
    {
      const std::lock_guard lock(signal->mutex);
      signal->announced = true;
    }
    signal->wake.notify_one();
  });
  thread_ = std::thread([this] { run(); });
}

ShardThread::~ShardThread() {
  {
    const std::lock_guard lock(signal_->mutex);
    signal_->stopping = true;
  }
  signal_->wake.notify_one();
  thread_.join();
}

bool ShardThread::has_room() const {
  const std::lock_guard lock(signal_->mutex);
  return signal_->tasks.size() < kMostQueuedTasks;
}

void ShardThread::post(Task task) {
  {
    const std::lock_guard lock(signal_->mutex);
    signal_->tasks.push_back(std::move(task));
  }
  signal_->wake.notify_one();
}

void ShardThread::run() {
  name_this_thread(fmt::format("shard-{}", id_));
  Result<Time> due = shard_.end_round(clock_.now());
  ready_ = shard_.ready();
  loaded_.set_value(due.ok() ? Status() : due.error());
  if (!due.ok()) return;

  for (std::vector<Task> tasks; !take(tasks, *due, shard_.idle()); tasks.clear()) {
    for (Task& task : tasks) std::exchange(task, nullptr)(shard_, clock_.now());
    due = shard_.end_round(clock_.now());
    if (!due.ok()) {
      log_error(fmt::format("shard {} cannot read its journal: {}", id_, due.error().message));
      std::_Exit(EXIT_FAILURE);
    }
    ready_ = shard_.ready();
  }
}

bool ShardThread::take(std::vector<Task>& tasks, Time due, bool idle) {
  Signal& signal = *signal_;
  const Time now = clock_.now();
  std::unique_lock lock(signal.mutex);
  signal.wake.wait_for(lock, std::clamp(due, now, now + kLongestSleep) - now, [&] {
    return !signal.tasks.empty() || signal.announced || (signal.stopping && idle);
  });
  signal.announced = false;
  tasks.swap(signal.tasks);
  return signal.stopping && idle && tasks.empty();
}

}  // namespace freshet
