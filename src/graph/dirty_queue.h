#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "base/scratch.h"
#include "graph/column.h"
#include "graph/refs.h"

namespace freshet {

// Cells by rank, lowest first: a bucket for each rank, and a heap of the ranks in use.
class DirtyQueue {
 public:
  bool empty() const { return ranks_.empty(); }

  // Only while it is empty.
  void cover(Rank lowest, Rank highest) {
    lowest_ = lowest;
    const auto span = static_cast<size_t>(int64_t{highest} - lowest + 1);
    if (heads_.size() < span) heads_.resize(span, kNil);
    recycle(entries_);
  }

  void push(CellRef cell, Rank rank) {
    uint32_t& head = heads_[rank - lowest_];
    if (head == kNil) {
      ranks_.push_back(rank);
      std::push_heap(ranks_.begin(), ranks_.end(), std::greater());
    }
    entries_.push_back({cell, head});
    head = static_cast<uint32_t>(entries_.size() - 1);
  }

  CellRef pop() {
    uint32_t& head = heads_[ranks_.front() - lowest_];
    const Entry entry = entries_[head];
    head = entry.next;
    if (head == kNil) {
      std::pop_heap(ranks_.begin(), ranks_.end(), std::greater());
      ranks_.pop_back();
    }
    return entry.cell;
  }

 private:
  struct Entry {
    CellRef cell;
    uint32_t next;
  };

  Rank lowest_ = 0;
  std::vector<uint32_t> heads_;
  std::vector<Entry> entries_;
  std::vector<Rank> ranks_;
};

}  // namespace freshet
