#pragma once

#include <deque>
#include <map>
#include <vector>

#include "journal/journal.h"
#include "scheduler/agenda.h"

namespace freshet {

// May be lost, delayed, repeated or overtaken.
struct Parcel {
  ShardId from = 0;
  ShardId to = 0;
  uint64_t acknowledged = 0;  // how much of `to`'s mail is durable at `from`
  uint64_t first = 0;         // the number of the first mail
  std::vector<Mail> mail;
};

// Sends a shard's mail once it is durable, and again until the receiver says that it is durable
// there. It stores nothing: after a restart it sends again whatever the work still holds.
class Courier {
 public:
  // All of `work` is durable.
  Courier(ShardId shard, const Work& work);

  // The work is in the journal up to this position.
  void written(Position end, const Work& work);
  void durable(Position end);
  // The peer has sent mail again, so it may have missed the acknowledgement.
  void acknowledge_again(ShardId peer) { routes_[peer].told = 0; }

  void collect(const Work& work, Time now, std::vector<Parcel>& parcels);
  Time next_due() const;

 private:
  struct Counts {
    uint64_t sent = 0;
    uint64_t received = 0;

    bool operator==(const Counts&) const = default;
  };
  struct Route {
    Counts written;
    Counts durable;
    uint64_t forwarded = 0;
    uint64_t acknowledged = 0;
    uint64_t told = 0;  // the last acknowledgement that went out
    Time resend_at = Time::max();
  };
  struct Progress {
    Position end = 0;
    ShardId peer = 0;
    Counts counts;
  };

  ShardId shard_;
  std::map<ShardId, Route> routes_;
  std::deque<Progress> unsynced_;
};

}  // namespace freshet
