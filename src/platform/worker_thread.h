#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "base/executor.h"

namespace freshet {

// Names the calling thread for `top` and debuggers. Linux keeps the first 15 bytes.
void name_this_thread(const std::string& name);

// A thread that runs the tasks that any thread posts to it.
class WorkerThread final : public Executor {
 public:
  explicit WorkerThread(std::string name);

  // Waits for every task, also those that tasks post meanwhile.
  ~WorkerThread() override;

  void post(std::function<void()> task) override;

 private:
  // Waits for a task. Gives an empty one when it is time to stop.
  std::function<void()> take();

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::function<void()>> tasks_;
  bool stopping_ = false;
  std::thread thread_;  // last, since it uses the others from its start
};

}  // namespace freshet
