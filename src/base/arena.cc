#include "base/arena.h"

#include <algorithm>

namespace freshet {

char* Arena::allocate(size_t size) {
  constexpr size_t kFirstBlockBytes = 256;
  constexpr size_t kUsualBlockBytes = 64 << 10;
  if (blocks_.empty() || size > blocks_.back().size - used_) {
    const size_t grown = blocks_.empty() ? kFirstBlockBytes : 4 * blocks_.back().size;
    const size_t block_size = std::max(size, std::min(grown, kUsualBlockBytes));
    blocks_.push_back({std::make_unique_for_overwrite<char[]>(block_size), block_size});
    used_ = 0;
  }
  char* bytes = blocks_.back().bytes.get() + used_;
  used_ += size;
  return bytes;
}

std::string_view Arena::copy(std::string_view text) {
  char* bytes = allocate(text.size());
  std::copy(text.begin(), text.end(), bytes);
  return {bytes, text.size()};
}

void Arena::release() {
  blocks_.resize(std::min<size_t>(blocks_.size(), 1));
  used_ = 0;
}

}  // namespace freshet
