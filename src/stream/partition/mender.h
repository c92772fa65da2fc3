#pragma once

#include <cstdint>

#include "stream/partition/context.h"

namespace freshet {

// Reads a copy's last records after a start, to rebuild its table of producers, and repairs from
// other copies whatever any read finds damaged: rule 9 of docs/replication.md.
class Mender {
 public:
  Mender(StreamContext& context, PartitionLog& log, const PartitionPlan& plan)
      : context_(context), log_(log), plan_(plan) {}

  void step(NextTime& next);

  void serve(MemberId to, const RepairRequest& request);
  void take(const LogRecords& records);
  void take(OutlineReply reply);

 private:
  void fold(NextTime& next);
  void ask(NextTime& next);

  StreamContext& context_;
  PartitionLog& log_;
  const PartitionPlan& plan_;
  bool reading_ = false;
  bool reported_ = false;
  Time ask_at_;
  Time reread_at_;
  uint64_t turn_ = 0;  // goes round the damaged places
};

}  // namespace freshet
