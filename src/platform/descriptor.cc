#include "platform/descriptor.h"

#include <fcntl.h>
#include <unistd.h>

#include <system_error>

namespace freshet {
namespace {

ErrorKind kind_of_errno(int number) {
  switch (number) {
    case ENOSPC:
    case EDQUOT:
    case EFBIG: return ErrorKind::kDiskFull;
    case ENOENT: return ErrorKind::kUnknown;
    default: return ErrorKind::kIo;
  }
}

}  // namespace

Result<Descriptor> Descriptor::open(const std::string& path, int flags) {
  constexpr mode_t kMode = 0666;  // less the umask
  const int fd = uninterrupted([&] { return ::open(path.c_str(), flags | O_CLOEXEC, kMode); });
  if (fd < 0) return file_error("open", path);
  return Descriptor(fd);
}

Descriptor::~Descriptor() {
  if (fd_ >= 0) ::close(fd_);
}

Error file_error(std::string_view verb, const std::string& path, int number) {
  const ErrorKind kind = kind_of_errno(number);
  return fail(kind, "{}cannot {} {}: {}", kind == ErrorKind::kDiskFull ? "the disk is full: " : "",
              verb, path, std::generic_category().message(number));
}

}  // namespace freshet
