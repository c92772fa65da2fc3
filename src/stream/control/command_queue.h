#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>

#include "stream/control/lanes.h"
#include "stream/control/view.h"

namespace freshet {

// This member as a producer of the control stream. Like any other, it gets no reply: it sends its
// commands until it sees them come back.
class CommandQueue {
 public:
  using Done = std::function<void(Status)>;

  CommandQueue(StreamContext& context, const CopySet& copies, Lanes& lanes, std::string producer);

  void submit(ControlCommand command, Done done);
  void applied(std::string_view producer, uint64_t sequence, const Status& outcome);
  void step(NextTime& next);

  bool idle() const { return unseen_.empty(); }

 private:
  struct Pending {
    ControlCommand command;
    Done done;
    Time until;
    uint64_t version = 0;  // of the view that showed it
    Status outcome;
  };

  void finish(Pending& pending, Status outcome);
  bool known_everywhere(uint64_t version) const;

  StreamContext& context_;
  const CopySet& copies_;
  Lanes& lanes_;
  std::string producer_;
  std::deque<Pending> unseen_;
  uint64_t first_unseen_ = 0;  // its producer sequence
  std::deque<Pending> spreading_;
  Time send_at_;
};

}  // namespace freshet
