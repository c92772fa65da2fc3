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
#include "router/fair_queue.h"
#include "shard/shard.h"

namespace freshet {

// Runs one shard, in short rounds, so that no answer waits for a long queue behind it. Spaces share
// the thread's time evenly, with each other and with the server's own tasks.
class ShardThread {
 public:
  using Task = std::function<void(Shard&, Time now)>;

  // What all shards' threads share. It must outlive them.
  struct Surroundings {
    const Clock& clock;
    CpuPressure* pressure = nullptr;  // null if it is not measured
    std::function<void(Parcel)> deliver;
    std::function<void(std::vector<ScriptJob>)> run_scripts;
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
  // The server's own tasks run in order, and so do each space's.
  void post(Task task) { post_in_lane(0, std::move(task)); }
  void post(std::string_view space, Task task);

 private:
  using Posted = std::vector<std::pair<size_t, Task>>;  // each with its lane

  // The journal may announce from its own thread until it ends, which is after this does.
  struct Signal {
    std::mutex mutex;
    std::condition_variable wake;
    Posted tasks;
    bool announced = false;
    bool stopping = false;
  };

  void post_in_lane(size_t lane, Task task);
  void run();
  // Says whether it is time to stop.
  bool take(Time due, bool idle);
  void run_tasks();
  Result<Time> end_round();

  ShardId id_;
  const Surroundings& surroundings_;
  Shard shard_;
  BusyShare busy_;
  Posted taken_;
  FairQueue<Task> tasks_;
  std::shared_ptr<Signal> signal_ = std::make_shared<Signal>();
  std::atomic<size_t> queued_ = 0;
  std::promise<Status> loaded_;
  std::future<Status> load_outcome_ = loaded_.get_future();
  std::atomic<bool> ready_ = false;
  std::thread thread_;
};

}  // namespace freshet
