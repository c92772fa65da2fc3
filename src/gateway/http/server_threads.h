#pragma once

// This header brings in Asio: only the server includes it.

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <functional>
#include <mutex>
#include <thread>

namespace freshet {

// The way into a server's threads from any other. It may outlive them: work is dropped after
// close(). Its queues are bounded by the number of connections, each of which has one request.
class ServerThreads {
 public:
  // Made on the thread that runs `network`.
  ServerThreads(boost::asio::io_context& network, boost::asio::thread_pool& workers)
      : network_(&network), workers_(&workers) {}

  bool on_network() const { return std::this_thread::get_id() == network_thread_; }

  void post_to_network(std::function<void()> work) {
    const std::lock_guard lock(mutex_);
    if (network_ != nullptr) boost::asio::post(*network_, std::move(work));
  }

  void post_to_worker(std::function<void()> work) {
    const std::lock_guard lock(mutex_);
    if (workers_ != nullptr) boost::asio::post(*workers_, std::move(work));
  }

  void close() {
    const std::lock_guard lock(mutex_);
    network_ = nullptr;
    workers_ = nullptr;
  }

 private:
  const std::thread::id network_thread_ = std::this_thread::get_id();
  std::mutex mutex_;
  boost::asio::io_context* network_;
  boost::asio::thread_pool* workers_;
};

}  // namespace freshet
