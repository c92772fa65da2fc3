#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "shard/shard.h"

namespace freshet {

// Runs one shard: each round takes all the tasks that have gathered during the last.
class ShardThread {
 public:
  using Task = std::function<void(Shard&, Time now)>;

  // The journal and the clock must outlive it.
  ShardThread(ShardId id, Journal& journal, const Clock& clock, NumberedModel model,
              ShardOptions options);
  // Runs the tasks that it has accepted, and waits until their answers are sent.
  ~ShardThread();

  // Waits for the first reading of the journal. Once only.
  Status wait_until_loaded() { return load_outcome_.get(); }
  bool ready() const { return ready_; }

  // Whether the queue is short enough for a client's request. The server's own always get in.
  bool has_room() const;
  void post(Task task);

 private:
  // The journal may announce from its own thread until it ends, which is after this does.
  struct Signal {
    std::mutex mutex;
    std::condition_variable wake;
    std::vector<Task> tasks;
    bool announced = false;
    bool stopping = false;
  };

  void run();
  // Says whether it is time to stop.
  bool take(std::vector<Task>& tasks, Time due, bool idle);

  ShardId id_;
  const Clock& clock_;
  Shard shard_;
  std::shared_ptr<Signal> signal_ = std::make_shared<Signal>();
  std::promise<Status> loaded_;
  std::future<Status> load_outcome_ = loaded_.get_future();
  std::atomic<bool> ready_ = false;
  std::thread thread_;
};

}  // namespace freshet
