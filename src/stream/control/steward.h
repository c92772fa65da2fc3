#pragma once

#include <set>

#include "stream/control/command_queue.h"
#include "stream/control/directory.h"
#include "stream/control/status_stream.h"

namespace freshet {

// The work of the member that appends the control stream: it turns what it sees of the others into
// commands. Two stewards at once do no harm, since the fold checks each command.
class Steward {
 public:
  Steward(StreamContext& context, const CopySet& copies, const Directory& directory,
          const StatusStream& statuses, CommandQueue& commands)
      : context_(context),
        copies_(copies),
        directory_(directory),
        statuses_(statuses),
        commands_(commands) {}

  void step(NextTime& next);

  // Whether every partition's appender has settled a placement without the member.
  bool is_drained(MemberId member) const;

 private:
  void admit(MemberId id, Identity identity);
  // One with a partition that has no majority without it, or else empty.
  std::string stream_needing(Identity identity) const;
  void watch(MemberId id, const ViewMember& member);
  void submit(ControlCommand command);

  StreamContext& context_;
  const CopySet& copies_;
  const Directory& directory_;
  const StatusStream& statuses_;
  CommandQueue& commands_;
  const Time started_ = context_.now;
  Time look_at_;
  std::set<Identity> warned_of_;
};

}  // namespace freshet
