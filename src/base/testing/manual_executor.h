#pragma once

#include <deque>
#include <functional>
#include <utility>

#include "base/executor.h"

namespace freshet {

// Runs tasks only when a test says so, on the test's thread.
class ManualExecutor final : public Executor {
 public:
  void post(std::function<void()> task) override { tasks_.push_back(std::move(task)); }

  size_t queued() const { return tasks_.size(); }

  // False if there was no task.
  bool run_one() {
    if (tasks_.empty()) return false;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    task();
    return true;
  }

  // Also runs the tasks that are posted meanwhile.
  void run_all() {
    while (!tasks_.empty()) run_one();
  }

 private:
  std::deque<std::function<void()>> tasks_;
};

}  // namespace freshet
