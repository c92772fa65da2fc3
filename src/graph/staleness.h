#pragma once

#include "graph/blocks.h"
#include "graph/stale_links.h"
#include "graph/undo_log.h"
#include "graph/wiring.h"

namespace freshet {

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

// Stages all of the node's links to mirrors as waiting for their values.
void stage_awaiting_mirrors(const Store& store, NodeRef node, StaleLinks& stale);

// Stages the links that the transaction has made stale, and those that are stale no more.
void stage_staleness(const SealedTransaction& transaction, StaleLinks& stale);

}  // namespace freshet
