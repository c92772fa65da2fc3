#pragma once

#include <vector>

#include "shard/feed.h"
#include "shard/state.h"

namespace freshet {

// Queries of the feed that wait for an event.
class Followers {
 public:
  // `query.from` is set.
  void add(std::string space, FeedQuery query, Time now, Reply<FeedAnswer> reply) {
    const Time deadline = now + query.wait;
    waiting_.push_back({std::move(space), std::move(query), deadline, std::move(reply)});
  }

  // Gives the first deadline that is left.
  Time serve(const ShardState& state, const Feed& feed, Journal& journal, Time now);
  void fail_all(const Error& error);

 private:
  struct Follower {
    std::string space;
    FeedQuery query;
    Time deadline;
    Reply<FeedAnswer> reply;
  };

  std::vector<Follower> waiting_;
};

}  // namespace freshet
