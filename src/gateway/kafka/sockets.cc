#include "gateway/kafka/sockets.h"

#include <sys/eventfd.h>

#include "platform/socket_address.h"

namespace freshet {

Result<Descriptor> listen_on_tcp(NetAddress& address) {
  Descriptor listener(socket(family_of(address), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  SocketAddress bound = to_socket_address(address);
  socklen_t size = bound.size();
  // So that a killed server's connections do not keep the port.
  const int on = 1;
  if (listener.get() < 0 ||
      setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      bind(listener.get(), &bound.any, size) != 0 || listen(listener.get(), SOMAXCONN) != 0 ||
      getsockname(listener.get(), &bound.any, &size) != 0) {
    const int number = errno;
    return file_error("listen on", address_text(address), number);
  }
  address = to_net_address(bound);
  return listener;
}

void PolledTasks::post(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  if (tasks_.size() > 1) return;
  lock.unlock();
  eventfd_write(event_.get(), 1);
}

void PolledTasks::run_all() {
  eventfd_t count = 0;
  eventfd_read(event_.get(), &count);
  std::unique_lock lock(mutex_);
  const std::vector<std::function<void()>> tasks = std::exchange(tasks_, {});
  lock.unlock();
  for (const std::function<void()>& task : tasks) task();
}

}  // namespace freshet
