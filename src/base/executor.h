#pragma once

#include <functional>

namespace freshet {

// Runs tasks later, one at a time, in the order in which they were posted.
class Executor {
 public:
  virtual ~Executor() = default;

  // Does not wait. A task may post more tasks.
  virtual void post(std::function<void()> task) = 0;
};

}  // namespace freshet
