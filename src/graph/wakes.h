#pragma once

#include "graph/staleness.h"

// Agents run outside the wave. They are woken by a transaction's net changes, so they never hear
// of a value that did not last.

namespace freshet {

// Adds to `woken` each agent whose inputs have changed, mirrors' too, once for each cause.
void find_woken(const SealedTransaction& transaction, std::vector<Changes::Woken>& woken);

// The link over which the agent was woken.
StaleLinks::Key link_of(const Store& store, const Changes::Woken& woken);

}  // namespace freshet
