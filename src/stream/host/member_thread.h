#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "platform/system_clock.h"
#include "platform/worker_thread.h"
#include "stream/control/member.h"
#include "stream/host/host.h"
#include "stream/host/mailbox.h"
#include "stream/host/waiting_room.h"

namespace freshet {

// Runs a Member on this machine's clock, disk and network. It has a thread of its own, so that no
// work of the graph's or of a client's can make it miss a heartbeat.
class MemberThread {
 public:
  static Result<std::unique_ptr<MemberThread>> start(const HostOptions& options);
  ~MemberThread() { stop(); }

  void wait_until_ready(Duration at_most);
  // Lets what has been appended reach the disk. Requests that are still open get no answer.
  void stop();

  // From any thread. False if too much is waiting; `bytes` count until the attempt is over.
  bool submit(WaitingRoom::Line line, size_t bytes, WaitingRoom::Attempt attempt);
  StreamVitals vitals() const;

  // Only for attempts, which run on the thread.
  Member& member() { return *member_; }

 private:
  MemberThread(std::shared_ptr<const ClusterKey> key, std::unique_ptr<UdpNetwork> network);

  void run();
  // Says how long it may be until the next.
  Duration turn();

  SystemClock clock_;
  std::unique_ptr<Disk> disk_;
  std::shared_ptr<const ClusterKey> key_;
  std::unique_ptr<UdpNetwork> network_;
  Mailbox mailbox_;
  WorkerThread writer_{"stream-write"};
  WorkerThread reader_{"stream-read"};
  std::unique_ptr<Member> member_;
  WaitingRoom waiting_;
  std::atomic<size_t> waiting_bytes_ = 0;

  mutable std::mutex vitals_mutex_;
  std::condition_variable became_ready_;
  StreamVitals vitals_;

  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace freshet
