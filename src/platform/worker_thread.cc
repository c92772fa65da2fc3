#include "platform/worker_thread.h"

#include <pthread.h>

#include <utility>

#include "base/check.h"

namespace freshet {

void name_this_thread(const std::string& name) {
  constexpr size_t kMaxNameBytes = 15;
  pthread_setname_np(pthread_self(), name.substr(0, kMaxNameBytes).c_str());
}

WorkerThread::WorkerThread(std::string name)
    : thread_([this, name = std::move(name)] {
        name_this_thread(name);
        while (const std::function<void()> task = take()) task();
      }) {}

WorkerThread::~WorkerThread() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void WorkerThread::post(std::function<void()> task) {
  FRESHET_CHECK(task != nullptr);
  // Notified under the lock: once the task has run, its owner may end this object.
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  wake_.notify_one();
}

std::function<void()> WorkerThread::take() {
  std::unique_lock lock(mutex_);
  wake_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
  if (tasks_.empty()) return nullptr;
  std::function<void()> task = std::move(tasks_.front());
  tasks_.pop_front();
  return task;
}

}  // namespace freshet
