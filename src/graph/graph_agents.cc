// The part of Graph that knows which agents have to run.

#include <algorithm>

#include "graph/graph.h"
#include "graph/wakes.h"

namespace freshet {

void Graph::agent_ran(NodeRef node, const StaleLinks::Seen& missed) { ran_ = {node, &missed}; }

void Graph::wake_agents() {
  std::vector<Changes::Woken>& woken = changes_.woken;
  for (const TypeId type : std::exchange(changed_agents_, {})) {
    store_.for_each_node(type, [&](NodeRef node) {
      if (is_mirror(store_.info(node).id)) return;
      woken.push_back({node});
      // It may read more than they hold, and a change of model has them all sent again.
      if (store_.has_mirrors()) stage_awaiting_mirrors(store_, node, stale_);
    });
  }
  find_woken({store_, wiring(), undo_, blocks_, changes_}, woken);
  std::erase_if(woken, [&](const Changes::Woken& one) {
    if (!is_mirror(store_.info(one.node).id)) return false;
    if (one.across && one.cause)
      propagator_->reached_mirror(one.cause->node(), one.node, one.hops - 1);
    return true;
  });
  std::stable_sort(woken.begin(), woken.end(),
                   [](const auto& a, const auto& b) { return a.node.key() < b.node.key(); });
}

void Graph::stage_agents_links() {
  if (const auto ran = std::exchange(ran_, std::nullopt))
    stale_.stage_caught_up(store_.info(ran->first).id, kAwaitingAgent, *ran->second);
  for (const Changes::Woken& one : changes_.woken) {
    if (one.across) stale_.stage_stale(link_of(store_, one), one.across->seen, kAwaitingAgent);
  }
}

}  // namespace freshet
