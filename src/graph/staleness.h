#pragma once

#include "graph/blocks.h"
#include "graph/stale_links.h"
#include "graph/undo_log.h"
#include "graph/wiring.h"

namespace freshet {

// Stands among a stale link's fields until its new mirror has first heard from its node.
inline const std::string kAwaitingMirror;
// And this one until its node's agent has seen the change.
inline const std::string kAwaitingAgent = "*";

inline bool is_behind(const Cell& cell) {
  return cell.has(Cell::kBlocked) || cell.has(Cell::kPending);
}

// A transaction that has settled, and whose nodes still have their old versions.
struct SealedTransaction {
  const Store& store;
  const Wiring& wiring;
  const UndoLog& undo;
  const Blocks& blocks;
  const Changes& changes;
};

// Stages the links that the transaction has made stale, and those that are stale no more.
void stage_staleness(const SealedTransaction& transaction, StaleLinks& stale);

}  // namespace freshet
