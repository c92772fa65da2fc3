#pragma once

#include "shard/desk.h"

// What a shard does of its own accord, or for another shard.

namespace freshet {

// Runs a round's worth of the events that have been due longest, nearest to their actions first,
// and tries the loops that have waited long enough or whose inputs have changed. What these leave
// behind waits for the next call.
void run_due_work(Desk& desk, Time now);
Time next_work_due(const Desk& desk);

// The next mail from that shard. Fails if it has to wait: for room, or for its model.
Status take_mail(Desk& desk, ShardId from, const Mail& mail, Time now);

}  // namespace freshet
