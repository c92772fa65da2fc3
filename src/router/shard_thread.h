#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "platform/resources.h"
#include "router/busy_share.h"
#include "shard/shard.h"

namespace freshet {

// Runs one shard: each round takes all the tasks that have gathered during the last.
class ShardThread {
 public:
  using Task = std::function<void(Shard&, Time now)>;

  // What all shards' threads share. It must outlive them.
  struct Surroundings {
    const Clock& clock;
    CpuPressure* pressure = nullptr;  // null if it is not measured
    std::function<void(Parcel)> deliver;
  };

  // The journal must outlive it. Tasks wait for start().
  ShardThread(ShardId id, Journal& journal, const Catalog& catalog, ShardOptions options,
              const Surroundings& surroundings);

  void start();
  // Runs the tasks that it has accepted, and waits until their answers are sent. Later tasks are
  // dropped. It must be called before the end.
  void stop();

  // Waits for the first reading of the journal. Once only.
  Status wait_until_loaded() { return load_outcome_.get(); }
  bool ready() const { return ready_; }

  size_t queued() const { return queued_; }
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
  void run_tasks(std::vector<Task>& tasks);
  Result<Time> end_round();

  ShardId id_;
  const Surroundings& surroundings_;
  Shard shard_;
  BusyShare busy_;
  std::shared_ptr<Signal> signal_ = std::make_shared<Signal>();
  std::atomic<size_t> queued_ = 0;
  std::promise<Status> loaded_;
  std::future<Status> load_outcome_ = loaded_.get_future();
  std::atomic<bool> ready_ = false;
  std::thread thread_;
};

}  // namespace freshet
