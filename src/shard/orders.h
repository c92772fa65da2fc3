#pragma once

#include "shard/desk.h"

// The steps of plans: carried out where their nodes are, and reported back by mail.

namespace freshet {

// These fail only if the journal has no room.
Status take_order(Desk& desk, ShardId from, const Letter& letter, Time now);
Status take_report(Desk& desk, ShardId from, const Letter& letter, Time now);
// One that has waited for a hold.
Status run_edit(Desk& desk, const std::string& space, const std::string& node,
                const Operation& edit, Time now);

}  // namespace freshet
