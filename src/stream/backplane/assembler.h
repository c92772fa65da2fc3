#pragma once

#include <string>
#include <string_view>

#include "base/ids.h"
#include "stream/backplane/listener.h"

namespace freshet {

// Cuts a flow's bytes, given in order and in any pieces, back into messages.
class MessageAssembler {
 public:
  void feed(std::string_view bytes, MemberId sender, BackplaneListener& listener);

  // Forgets a message that was begun.
  void reset();

 private:
  std::string begun_;
};

}  // namespace freshet
