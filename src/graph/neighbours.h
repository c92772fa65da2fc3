#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "graph/refs.h"

namespace freshet {

struct Neighbour {
  Row row;
  EdgeId edge;
};

// One node's list for one link, in no particular order. It takes 16 bytes and holds a lone
// neighbour in place, since most lists have one or none.
class Neighbours {
 public:
  Neighbours() = default;
  Neighbours(Neighbours&& other) noexcept
      : size_(std::exchange(other.size_, 0)),
        capacity_(std::exchange(other.capacity_, 1)),
        storage_(other.storage_) {}
  Neighbours& operator=(Neighbours&&) = delete;
  ~Neighbours() {
    if (capacity_ > 1) delete[] storage_.many;
  }

  uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const Neighbour* begin() const { return capacity_ > 1 ? storage_.many : &storage_.one; }
  const Neighbour* end() const { return begin() + size_; }
  const Neighbour& operator[](Slot slot) const { return begin()[slot]; }
  const Neighbour& back() const { return begin()[size_ - 1]; }

  void push_back(Neighbour neighbour) {
    if (size_ == capacity_) reallocate(capacity_ + capacity_ / 2 + 3);
    data()[size_++] = neighbour;
  }

  // Moves the last neighbour into the slot.
  void remove(Slot slot) {
    data()[slot] = back();
    if (--size_ < capacity_ / 4) reallocate(std::max(2 * size_, 1U));
  }

 private:
  union Storage {
    Neighbour one;
    Neighbour* many;
  };

  Neighbour* data() { return capacity_ > 1 ? storage_.many : &storage_.one; }

  // A capacity of 1 is only for an empty list.
  void reallocate(uint32_t capacity) {
    Neighbour* fresh = capacity > 1 ? new Neighbour[capacity] : nullptr;
    if (fresh != nullptr) std::copy(begin(), end(), fresh);
    if (capacity_ > 1) delete[] storage_.many;
    storage_.many = fresh;
    capacity_ = capacity;
  }

  uint32_t size_ = 0;
  uint32_t capacity_ = 1;
  Storage storage_{};
};

}  // namespace freshet
