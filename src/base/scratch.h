#pragma once

#include <vector>

namespace freshet {

// Empties a vector that is used again and again. It keeps room for an everyday use, and gives back
// what one huge use took.
template <typename T>
void recycle(std::vector<T>& scratch) {
  constexpr size_t kMostKeptBytes = 2 << 20;
  if (scratch.capacity() > kMostKeptBytes / sizeof(T)) scratch = std::vector<T>();
  scratch.clear();
}

}  // namespace freshet
