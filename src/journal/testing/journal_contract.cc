#include "journal/testing/journal_contract.h"

#include <gmock/gmock.h>

#include <atomic>
#include <stdexcept>
#include <utility>

#include "base/testing/outcome.h"

namespace freshet {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> read_to_end(Journal& journal, Position from) {
  std::vector<std::string> records;
  for (;;) {
    std::vector<std::string> more = must(journal.read(from + records.size(), 1 << 16));
    if (more.empty()) return records;
    for (std::string& record : more) records.push_back(std::move(record));
  }
}

void JournalContract::reopen() {
  journal_.reset();
  journal_ = rig_->open();
  wait_until([&] { return journal_->state().owned.has_value(); });
  epoch_ = journal_->state().owned.value_or(Epoch());
}

void JournalContract::wait_until(const std::function<bool()>& done) {
  for (int steps = 0; !done(); ++steps) {
    if (steps == 60'000) throw std::runtime_error("the journal never got there");
    rig_->step();
  }
}

void JournalContract::append_durably(const std::vector<std::string>& records) {
  Position end = journal_->state().durable;
  for (const std::string& record : records) {
    must(journal_->reserve(1, record.size()));
    EXPECT_EQ(must(journal_->append(epoch_, record)), end++);
  }
  wait_until([&] { return journal_->state().durable == end; });
}

TEST_P(JournalContract, StartsEmpty) {
  EXPECT_EQ(journal_->state().first, 0);
  EXPECT_EQ(journal_->state().durable, 0);
  EXPECT_THAT(must(journal_->read(0, 100)), IsEmpty());
}

TEST_P(JournalContract, AnnouncesWhatBecomesDurable) {
  const auto announced = std::make_shared<std::atomic<bool>>(false);
  journal_->watch([announced] { *announced = true; });
  must(journal_->append(epoch_, "a"));
  wait_until([&] { return announced->load(); });
  EXPECT_EQ(journal_->state().durable, 1);
}

TEST_P(JournalContract, KeepsAnyBytesAndGoesOnUnderALaterEpoch) {
  std::vector<std::string> records = {"", std::string("\0\xff\n", 3), std::string(70'000, '\0')};
  append_durably(records);
  const Epoch earlier = epoch_;
  reopen();
  EXPECT_GT(epoch_, earlier);
  EXPECT_TRUE(fails_with(journal_->append(earlier, "late"), ErrorKind::kUnavailable));
  append_durably({records.emplace_back("next")});
  EXPECT_EQ(read_to_end(*journal_, 0), records);
}

TEST_P(JournalContract, NeverRepeatsAnEpochThatWroteNothing) {
  const Epoch earlier = epoch_;
  reopen();
  EXPECT_GT(epoch_, earlier);
}

TEST_P(JournalContract, ReadsAtLeastOneRecordAndStopsAtTheLimit) {
  append_durably({"aaaa", "bbbb", "cccc"});
  EXPECT_THAT(must(journal_->read(0, 0)), ElementsAre("aaaa"));
  EXPECT_THAT(must(journal_->read(1, 4)), ElementsAre("bbbb"));
  EXPECT_THAT(must(journal_->read(0, 5)), ElementsAre("aaaa", "bbbb"));
  EXPECT_THAT(must(journal_->read(1, SIZE_MAX)), ElementsAre("bbbb", "cccc"));
  EXPECT_THAT(must(journal_->read(3, 100)), IsEmpty());
  EXPECT_THAT(must(journal_->read(99, 100)), IsEmpty());
}

TEST_P(JournalContract, ReadsFromEveryPosition) {
  std::vector<std::string> records(600);
  for (size_t i = 0; i < records.size(); ++i) records[i] = std::to_string(i) + std::string(i, '.');
  append_durably(records);
  for (int run = 0; run < 2; ++run, reopen()) {
    for (Position i = 0; i < records.size(); ++i) {
      ASSERT_THAT(must(journal_->read(i, 1)), ElementsAre(records[i]));
    }
  }
}

TEST_P(JournalContract, TakesTheLargestRecordAndNoLarger) {
  const std::string largest(kMaxRecordBytes, 'x');
  EXPECT_TRUE(fails_with(journal_->append(epoch_, largest + "x"), ErrorKind::kTooLarge));
  append_durably({largest});
  reopen();
  EXPECT_TRUE(read_to_end(*journal_, 0) == std::vector{largest});
}

TEST_P(JournalContract, TrimsNoFurtherThanItIsAsked) {
  std::vector<std::string> records;
  for (char letter = 'a'; letter <= 'z'; ++letter) records.emplace_back(1 << 16, letter);
  append_durably(records);
  journal_->trim(20);
  append_durably({records.emplace_back("after")});
  for (int run = 0; run < 2; ++run, reopen()) {
    const Position first = journal_->state().first;
    ASSERT_THAT(first, testing::AllOf(testing::Gt(0), testing::Le(20)));
    EXPECT_TRUE(fails_with(journal_->read(first - 1, 1), ErrorKind::kGone));
    const std::vector kept(records.begin() + static_cast<ptrdiff_t>(first), records.end());
    EXPECT_TRUE(read_to_end(*journal_, first) == kept);
  }
}

TEST_P(JournalContract, AFullDiskRefusesWritesServesReadsAndRecovers) {
  const std::string large(1 << 20, 'x');
  append_durably({"before"});
  rig_->set_full(true);
  for (int run = 0; run < 3; ++run, reopen()) {
    EXPECT_TRUE(fails_with(journal_->reserve(1, large.size()), ErrorKind::kDiskFull));
    EXPECT_TRUE(fails_with(journal_->append(epoch_, large), ErrorKind::kDiskFull));
    EXPECT_EQ(journal_->state().owned, epoch_);
    EXPECT_THAT(read_to_end(*journal_, 0), ElementsAre("before"));
  }
  rig_->set_full(false);
  append_durably({large});
  EXPECT_TRUE(read_to_end(*journal_, 0) == (std::vector<std::string>{"before", large}));
}

TEST_P(JournalContract, ReservedRoomOutlastsAFullDisk) {
  constexpr size_t kRecords = 300;
  const std::string record(1000, 'x');
  append_durably({"before"});
  must(journal_->reserve(kRecords, kRecords * record.size()));
  rig_->set_full(true);
  for (size_t i = 0; i < kRecords; ++i) must(journal_->append(epoch_, record));
  wait_until([&] { return journal_->state().durable == kRecords + 1; });
  EXPECT_EQ(journal_->state().owned, epoch_);
}

TEST_P(JournalContract, ALostEpochKeepsWhatWasDurable) {
  append_durably({"before"});
  rig_->set_broken(true);
  must(journal_->append(epoch_, "doubtful"));
  wait_until([&] { return journal_->state().owned != epoch_; });
  rig_->set_broken(false);
  wait_until([&] { return journal_->state().owned > epoch_; });
  EXPECT_TRUE(fails_with(journal_->append(epoch_, "late"), ErrorKind::kUnavailable));

  epoch_ = journal_->state().owned.value_or(Epoch());
  append_durably({"after"});
  reopen();
  EXPECT_THAT(
      read_to_end(*journal_, 0),
      testing::AnyOf(ElementsAre("before", "after"), ElementsAre("before", "doubtful", "after")));
}

}  // namespace freshet
