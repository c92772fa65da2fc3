#include "platform/testing/scratch.h"

#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "base/check.h"

namespace freshet {

ScratchFolder::ScratchFolder()
    : path_(std::filesystem::temp_directory_path() / "freshet-test-XXXXXX") {
  FRESHET_CHECK(::mkdtemp(path_.data()) != nullptr);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

FileSizeLimit::FileSizeLimit(uint64_t bytes) {
  FRESHET_CHECK(::getrlimit(RLIMIT_FSIZE, &before_) == 0);
  const rlimit lowered{.rlim_cur = bytes, .rlim_max = before_.rlim_max};
  FRESHET_CHECK(::setrlimit(RLIMIT_FSIZE, &lowered) == 0);
}

FileSizeLimit::~FileSizeLimit() { FRESHET_CHECK(::setrlimit(RLIMIT_FSIZE, &before_) == 0); }

}  // namespace freshet
