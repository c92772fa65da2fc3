#pragma once

#include <cerrno>
#include <string>
#include <string_view>
#include <utility>

#include "base/result.h"

namespace freshet {

// Owns a file descriptor.
class Descriptor {
 public:
  // Takes the flags of open(2), and adds O_CLOEXEC.
  static Result<Descriptor> open(const std::string& path, int flags);

  // Takes over one that is open.
  explicit Descriptor(int fd) : fd_(fd) {}

  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  ~Descriptor();

  int get() const { return fd_; }

 private:
  int fd_;
};

// "cannot VERB PATH: the system's reason", of the kind that suits the errno value.
Error file_error(std::string_view verb, const std::string& path, int number = errno);

// Makes a system call again for as long as signals interrupt it.
template <typename Call>
auto uninterrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

}  // namespace freshet
