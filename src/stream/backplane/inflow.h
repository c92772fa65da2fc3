#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/ids.h"
#include "stream/backplane/assembler.h"
#include "stream/backplane/listener.h"
#include "stream/backplane/wire.h"

namespace freshet {

// The receiving end of a flow: puts its bytes in order, and knows its holes.
class Inflow {
 public:
  Inflow(MemberId sender, BackplaneListener& listener) : sender_(sender), listener_(listener) {}

  // Forgets all, and goes on from an offset between two messages.
  void start_at(uint64_t offset);

  // Returns whether any of the bytes were new.
  bool take(uint64_t offset, std::string_view bytes);

  // The sender has sent this much, which reveals a lost tail.
  void expect(uint64_t sent) { highest_ = std::max(highest_, sent); }

  uint64_t received() const { return received_; }
  bool has_holes() const { return received_ < highest_; }
  FlowReceipt receipt(size_t most_holes) const;

 private:
  bool hold(uint64_t offset, std::string_view bytes);
  void deliver(uint64_t offset, std::string_view bytes);

  MemberId sender_;
  BackplaneListener& listener_;
  uint64_t received_ = 0;
  uint64_t highest_ = 0;
  std::map<uint64_t, std::string> early_;  // by offset; all past received_, and none overlap
  MessageAssembler assembler_;
};

}  // namespace freshet
