#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "base/clock.h"

// What the machine, or the container, gives this process. `root` stands before /proc and /sys, and
// is empty but in tests.

namespace freshet {

// 0 if Linux does not say.
uint64_t resident_bytes();

// The machine's memory, or the lowest limit of this process's control groups, v1 or v2.
uint64_t memory_capacity(const std::string& root = "");

// Gives the allocator's free pages back to Linux. It may take long on a large heap.
void release_free_memory();

// The share of recent time in which some task of this process's cgroup (v2) waited for a core.
class CpuPressure {
 public:
  static constexpr Duration kInterval = std::chrono::milliseconds(250);

  explicit CpuPressure(const std::string& root = "");

  // From 0 to 1, and 0 where there is no cpu.pressure. Any thread may call it, and it reads the
  // file at most once in an interval.
  double share(Time now);

 private:
  std::string path_;  // empty if there is none
  std::mutex mutex_;
  Time read_at_;
  std::optional<uint64_t> waited_microseconds_;
  double share_ = 0;
};

}  // namespace freshet
