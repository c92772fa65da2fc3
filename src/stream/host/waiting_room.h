#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "base/clock.h"

namespace freshet {

// Requests that cannot be served yet, such as a batch for a full window. Those in one line are
// served in order, and no line waits for another.
class WaitingRoom {
 public:
  using Line = std::pair<std::string, uint64_t>;
  // Says whether it is over. It must be, once it has waited for long enough.
  using Attempt = std::function<bool(Duration waited)>;

  // Makes the attempt at once if nothing is ahead of it.
  void enter(Line line, Time now, Attempt attempt);
  void try_again(Time now);

  bool empty() const { return lines_.empty(); }

 private:
  struct Visitor {
    Time since;
    Attempt attempt;
  };

  std::map<Line, std::deque<Visitor>> lines_;  // none is empty
};

}  // namespace freshet
