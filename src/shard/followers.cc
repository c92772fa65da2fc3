#include "shard/followers.h"

namespace freshet {

Time Followers::serve(const ShardState& state, const Feed& feed, Journal& journal, Time now) {
  Time first_deadline = Time::max();
  for (Follower& follower : std::exchange(waiting_, {})) {
    const Version from = follower.query.from.value_or(0);
    const bool quiet = from >= state.last_change(follower.space) && from <= feed.position();
    Result<FeedAnswer> page = quiet ? FeedAnswer{.position = feed.position()}
                                    : feed.read(journal, follower.space, follower.query, from);
    if (page.ok() && page->events.empty() && page->position == feed.position() &&
        now < follower.deadline) {
      follower.query.from = page->position;
      first_deadline = std::min(first_deadline, follower.deadline);
      waiting_.push_back(std::move(follower));
    } else {
      follower.reply(std::move(page));
    }
  }
  return first_deadline;
}

void Followers::fail_all(const Error& error) {
  for (const Follower& follower : std::exchange(waiting_, {})) follower.reply(error);
}

}  // namespace freshet
