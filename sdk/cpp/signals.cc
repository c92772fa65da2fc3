#include <semaphore.h>

#include <csignal>
#include <thread>

#include "freshet/agent.h"

namespace freshet::sdk {
namespace {

// Posting to a semaphore is among the few things that a signal's handler may do.
sem_t signalled;

void on_stop_signal(int /*number*/) {
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
  sem_post(&signalled);
}

// Turns SIGINT and SIGTERM into a stop, while it lasts. A process may have one at a time.
class SignalWatch {
 public:
  SignalWatch() {
    sem_init(&signalled, 0, 0);
    earlier_interrupt_ = std::signal(SIGINT, on_stop_signal);
    earlier_terminate_ = std::signal(SIGTERM, on_stop_signal);
    watcher_ = std::thread([this] {
      while (sem_wait(&signalled) != 0) continue;
      source_.request_stop();
    });
  }

  ~SignalWatch() {
    std::signal(SIGINT, earlier_interrupt_);
    std::signal(SIGTERM, earlier_terminate_);
    sem_post(&signalled);
    watcher_.join();
  }

  std::stop_token token() const { return source_.get_token(); }

 private:
  void (*earlier_interrupt_)(int);
  void (*earlier_terminate_)(int);
  std::stop_source source_;
  std::thread watcher_;
};

}  // namespace

void Agent::run_until_signal() const { run(SignalWatch().token()); }

}  // namespace freshet::sdk
