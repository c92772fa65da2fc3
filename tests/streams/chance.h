#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <string>

#include "base/clock.h"

namespace freshet {

// How often each fault fired, and each rare path was taken.
using FaultTally = std::map<std::string, uint64_t>;

// Not the standard distributions, whose outcomes differ between libraries.
class SimChance {
 public:
  explicit SimChance(uint64_t seed) : random_(seed) {}

  uint64_t bits() { return random_(); }
  uint64_t below(uint64_t limit) { return random_() % limit; }
  bool one_in(uint64_t odds) { return below(odds) == 0; }
  Duration up_to(Duration limit) { return Duration(below(limit.count() + 1)); }

  template <typename Items>
  auto pick(const Items& items) {
    return *std::next(items.begin(), below(items.size()));
  }
  template <typename T>
  T one_of(std::initializer_list<T> items) {
    return pick(items);
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace freshet
