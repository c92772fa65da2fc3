#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace freshet {

// The members of a cycle that wait to be computed, taken in passes. The first pass takes them all
// by number. Later ones go with the flow and against it in turn, so that a value crosses a long
// ring or a two-way chain in one pass, and not by one step in each.
class Worklist {
 public:
  // `flow` gives each member's place in the direction of its readers.
  void start(std::span<const uint32_t> flow) {
    flow_ = flow;
    pass_ = 0;
    queued_.assign(flow.size(), true);
    now_.clear();
    next_.clear();
    for (uint32_t member = 0; member < flow.size(); ++member) now_.emplace_back(member, member);
  }

  bool empty() const { return now_.empty() && next_.empty(); }

  uint32_t pop() {
    if (now_.empty()) {
      ++pass_;
      for (const uint32_t member : next_) add_now(member);
      next_.clear();
    }
    std::pop_heap(now_.begin(), now_.end(), std::greater());
    const auto [turn, member] = now_.back();
    now_.pop_back();
    turn_ = turn;
    queued_[member] = false;
    return member;
  }

  // Into this pass if its turn is still to come.
  void push(uint32_t member) {
    if (queued_[member]) return;
    queued_[member] = true;
    if (turn_of(member) > turn_) {
      add_now(member);
    } else {
      next_.push_back(member);
    }
  }

 private:
  uint32_t turn_of(uint32_t member) const {
    if (pass_ == 0) return member;
    return pass_ % 2 == 1 ? flow_[member] : ~flow_[member];
  }
  void add_now(uint32_t member) {
    now_.emplace_back(turn_of(member), member);
    std::push_heap(now_.begin(), now_.end(), std::greater());
  }

  std::span<const uint32_t> flow_;
  uint64_t pass_ = 0;
  uint32_t turn_ = 0;
  std::vector<bool> queued_;
  std::vector<std::pair<uint32_t, uint32_t>> now_;  // a heap of turn and member
  std::vector<uint32_t> next_;
};

}  // namespace freshet
