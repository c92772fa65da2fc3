#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stream/log/record.h"

namespace freshet {

struct ProducedBatch {
  ProducerSequence first{};
  uint32_t count = 0;
  LogPoint start;
};

// Each producer's last batches, oldest first, as of an offset that no cut can reach.
struct ProducerSnapshot {
  uint64_t offset = 0;
  std::map<std::string, std::vector<ProducedBatch>, std::less<>> producers;
};

// A fold over one log that can be rolled back. It may be behind the log, as after a restart, or
// ahead of it, as in a new copy.
class ProducerTable {
 public:
  static constexpr size_t kBatchesKept = 5;
  // Past this, the quarter that have been silent longest are forgotten. With the longest names,
  // the table must still fit in one message between members.
  static constexpr size_t kMostProducers = 16384;

  explicit ProducerTable(ProducerSnapshot snapshot = {});

  // Where the record that it wants next starts.
  uint64_t offset() const { return now_.offset; }

  // None for a producer that it does not know.
  std::optional<ProducerSequence> next_of(std::string_view producer) const;
  std::vector<ProducedBatch> batches_of(std::string_view producer) const;

  // Passes over any record but the one that it wants.
  void fold(const LogRecord& record);
  void cut(uint64_t offset);
  // No cut will reach before this.
  void settle(uint64_t offset);

  ProducerSnapshot snapshot() const;

 private:
  struct Undo {
    uint64_t offset = 0;
    std::string producer;
    std::optional<ProducedBatch> pushed_out;

    void apply(ProducerSnapshot& table) const;
  };

  void forget_oldest();

  ProducerSnapshot now_;
  uint64_t settled_;
  std::deque<Undo> undo_;  // for each batch from `settled_` on
};

}  // namespace freshet
