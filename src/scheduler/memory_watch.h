#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "graph/changes.h"
#include "graph/store.h"

namespace freshet {

// The bytes that the process may still take, which is negative past its limit. It is cheap to ask.
using SpareMemory = std::function<int64_t()>;

// Tells when one transaction outgrows the memory that is left. A batch says nothing of how far its
// wave will reach, so this is measured as the wave goes. Small ones always pass.
class MemoryWatch {
 public:
  // `spare` must outlive it, and may be empty: then there is no limit.
  explicit MemoryWatch(const SpareMemory& spare) : spare_(spare ? &spare : nullptr) {}

  bool ran_out() const { return ran_out_; }
  // For work that cannot be refused.
  void stop() { spare_ = nullptr; }

  // At each evaluation, with the number of nodes that the wave has delayed.
  void step(size_t events) {
    if (++steps_ % kStepsBetweenLooks == 0 && spare_ != nullptr && !ran_out_) look(events);
  }
  // Before the changes are copied on their way to the disk.
  void weigh(const Store& store, const Changes& changes);

 private:
  static constexpr uint32_t kStepsBetweenLooks = 32;

  void look(size_t events);

  const SpareMemory* spare_;
  std::optional<int64_t> spare_at_first_;
  uint32_t steps_ = 0;
  bool ran_out_ = false;
};

}  // namespace freshet
