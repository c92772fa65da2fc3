#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "base/result.h"
#include "stream/partition/copy_set.h"

namespace freshet {

// The gateway's side of publishing: it takes a batch to its partition's appender, on the lane to
// that member. While there is no appender it keeps batches for a short time, in order. It never
// sends one twice: that is the producer's work.
class Lanes {
 public:
  // `run` counts this member's starts, so that no two lanes have one id.
  Lanes(StreamContext& context, CopySet& copies, uint64_t run)
      : context_(context), copies_(copies), run_(run) {}

  Status publish(PartitionId partition, const MessageBatch& batch, Numbering numbering);
  void receive(std::string_view message);
  void step(NextTime& next);

 private:
  struct Parcel;
  struct Kept {
    std::string parcel;
    Time until;
  };

  Status check_room(PartitionId partition) const;
  bool route(const Parcel& parcel);
  bool deliver(Parcel parcel);

  StreamContext& context_;
  CopySet& copies_;
  uint64_t run_;
  std::map<MemberId, uint64_t> next_sequence_;
  std::map<PartitionId, std::deque<Kept>> kept_;
  uint64_t kept_bytes_ = 0;
};

}  // namespace freshet
