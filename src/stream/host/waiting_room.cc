#include "stream/host/waiting_room.h"

namespace freshet {

void WaitingRoom::enter(Line line, Time now, Attempt attempt) {
  if (!lines_.contains(line) && attempt({})) return;
  lines_[std::move(line)].push_back({now, std::move(attempt)});
}

void WaitingRoom::try_again(Time now) {
  for (auto line = lines_.begin(); line != lines_.end();) {
    std::deque<Visitor>& visitors = line->second;
    while (!visitors.empty() && visitors.front().attempt(now - visitors.front().since)) {
      visitors.pop_front();
    }
    line = visitors.empty() ? lines_.erase(line) : std::next(line);
  }
}

}  // namespace freshet
