#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "journal/journal.h"

namespace freshet {

// The storage under one journal, and the faults that the contract needs from it.
class JournalRig {
 public:
  virtual ~JournalRig() = default;

  // A journal on this storage, which is owned now or soon. It must trim when 1 MiB can go.
  virtual std::unique_ptr<Journal> open() = 0;

  // Lets work in the background get on, for up to a millisecond or so.
  virtual void step() = 0;

  // While it is full, there is no room for 1 MiB more.
  virtual void set_full(bool full) = 0;

  // While it is broken, an append costs the journal its epoch.
  virtual void set_broken(bool broken) = 0;
};

// What every Journal promises. Each kind instantiates it with its own rigs:
//   INSTANTIATE_TEST_SUITE_P(Kind, JournalContract, testing::Values(&make_rig));
class JournalContract : public testing::TestWithParam<std::unique_ptr<JournalRig> (*)()> {
 protected:
  void SetUp() override { reopen(); }

  void reopen();
  void wait_until(const std::function<bool()>& done);
  void append_durably(const std::vector<std::string>& records);

  std::unique_ptr<JournalRig> rig_ = GetParam()();
  std::unique_ptr<Journal> journal_;
  Epoch epoch_;
};

// Every durable record from `from` on.
std::vector<std::string> read_to_end(Journal& journal, Position from);

}  // namespace freshet
