#pragma once

#include <vector>

#include "stream/control/view.h"

// Chooses the members that should have each partition's copies, and which should append. It is part
// of the fold, so it depends on the view alone.

namespace freshet {

// Gives each of a stream's partitions as many copies as its settings ask for, and moves no others.
void place_stream(ClusterView& view, ViewStream& stream, const std::vector<MemberId>& absent);

// After a change of members: replaces copies on those that are lost or draining, and evens out.
void place_all(ClusterView& view);

}  // namespace freshet
