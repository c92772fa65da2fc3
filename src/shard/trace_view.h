#pragma once

#include <string_view>

#include "scheduler/chain.h"
#include "shard/messages.h"

namespace freshet {

Error unknown_trace(std::string_view text);

LoopView view_loop(const LoopReport& loop);

}  // namespace freshet
