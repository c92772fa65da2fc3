#pragma once

#include <algorithm>
#include <boost/range/adaptor/reversed.hpp>
#include <vector>

#include "base/scratch.h"
#include "graph/changes.h"
#include "graph/store.h"

namespace freshet {

// What the open transaction has done to cells' kPending marks.
class Delays {
 public:
  struct Step {
    CellRef cell;
    bool was_pending = false;
    bool delayed = false;  // or else lifted
    uint8_t hops = 0;
  };

  explicit Delays(Store& store) : store_(store) {}

  void delay(CellRef ref, Cell& cell) {
    steps_.push_back({ref, cell.has(Cell::kPending), true, cell.hops});
    cell.set(Cell::kPending);
  }
  void lift(CellRef ref, Cell& cell) {
    if (!cell.has(Cell::kPending)) return;
    steps_.push_back({ref, true});
    cell.clear(Cell::kPending);
  }

  const std::vector<Step>& steps() const { return steps_; }

  void report(Changes& changes) const {
    for (const Step& step : steps_) {
      if (!step.delayed) {
        changes.lifted.push_back(step.cell);
      } else if (store_.cell(step.cell).has(Cell::kPending)) {
        changes.delayed.push_back({step.cell, step.hops});
      }
    }
    std::stable_sort(
        changes.delayed.begin(), changes.delayed.end(),
        [](const auto& a, const auto& b) { return a.cell.node().key() < b.cell.node().key(); });
  }

  void commit() { recycle(steps_); }
  void roll_back() {
    for (const Step& step : boost::adaptors::reverse(steps_)) {
      Cell& cell = store_.cell(step.cell);
      step.was_pending ? cell.set(Cell::kPending) : cell.clear(Cell::kPending);
    }
    commit();
  }

 private:
  Store& store_;
  std::vector<Step> steps_;
};

}  // namespace freshet
