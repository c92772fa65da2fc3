#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace freshet {

// The bytes of one simulated file, as the program sees them and as the disk has them.
class SimContent {
 public:
  explicit SimContent(const std::string& bytes = {}) : seen_(bytes), synced_(bytes) {}

  const std::string& bytes() const { return seen_; }

  void write(uint64_t offset, std::string_view bytes);
  void resize(uint64_t size);
  void sync();
  void crash(std::mt19937_64& random);
  void flip(uint64_t offset, uint8_t bits);

 private:
  // Bytes within one sector or, if there are none, a new size.
  struct Change {
    uint64_t offset;
    std::string bytes;

    void apply(std::string& file) const;
  };

  void add(Change change);

  std::string seen_;
  std::string synced_;
  std::vector<Change> unsynced_;
};

// Decides which of some unsynced changes a crash keeps: none, all, or each with some chance.
class CrashLottery {
 public:
  explicit CrashLottery(std::mt19937_64& random)
      : random_(random), odds_(random() % (kSteps + 1)) {}

  bool keeps() { return random_() % kSteps < odds_; }

 private:
  static constexpr uint64_t kSteps = 4;

  std::mt19937_64& random_;
  uint64_t odds_;
};

}  // namespace freshet
