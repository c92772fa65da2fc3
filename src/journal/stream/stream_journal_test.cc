#include "journal/stream/stream_journal.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <thread>

#include "base/testing/manual_executor.h"
#include "base/testing/outcome.h"
#include "base/testing/sim_disk.h"
#include "journal/testing/journal_contract.h"
#include "platform/linux_disk.h"
#include "platform/testing/scratch.h"
#include "platform/worker_thread.h"

namespace freshet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr uint64_t kRigSegmentBytes = 64 << 10;

class SimRig final : public JournalRig {
 public:
  std::unique_ptr<Journal> open() override {
    return must(open_stream_journal(disk_, executor_, "log", {.segment_bytes = kRigSegmentBytes}));
  }
  void step() override { executor_.run_one(); }
  void set_full(bool full) override { disk_.set_capacity(full ? 0 : SimDisk::kUnlimited); }
  void set_broken(bool broken) override { disk_.fail_writes(broken ? 1 : 0, ErrorKind::kIo); }

 private:
  SimDisk disk_;
  ManualExecutor executor_;
};

class LinuxRig final : public JournalRig {
 public:
  std::unique_ptr<Journal> open() override {
    return must(
        open_stream_journal(*disk_, worker_, folder_.path(), {.segment_bytes = kRigSegmentBytes}));
  }
  void step() override { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }

  void set_full(bool full) override {
    limit_.reset();
    if (!full) return;
    uint64_t largest = 0;
    for (const auto& file : std::filesystem::directory_iterator(folder_.path())) {
      largest = std::max<uint64_t>(largest, file.file_size());
    }
    limit_.emplace(largest);
  }

  // The limit holds even for room that is already allocated.
  void set_broken(bool broken) override {
    limit_.reset();
    if (broken) limit_.emplace(0);
  }

 private:
  ScratchFolder folder_;
  std::unique_ptr<Disk> disk_ = make_linux_disk();
  WorkerThread worker_{"disk"};
  std::optional<FileSizeLimit> limit_;
};

template <typename Rig>
std::unique_ptr<JournalRig> make_rig() {
  return std::make_unique<Rig>();
}

INSTANTIATE_TEST_SUITE_P(SimulatedDisk, JournalContract, testing::Values(&make_rig<SimRig>));
INSTANTIATE_TEST_SUITE_P(RealFiles, JournalContract, testing::Values(&make_rig<LinuxRig>));

class StreamJournalTest : public testing::Test {
 protected:
  void SetUp() override {
    reopen();
    append("before");
    executor_.run_all();
    announced_.clear();
  }

  void reopen() {
    journal_.reset();
    journal_ = must(open_stream_journal(
        disk_, executor_, "log",
        {.fatal = [this](const Error& error) { fatal_.push_back(error.message); },
         .write_failed = [this](const Error& error) { failed_.push_back(error.message); }}));
    journal_->watch([this] { announced_.push_back(journal_->state().owned); });
  }

  Epoch epoch() { return journal_->state().owned.value_or(Epoch()); }
  void append(std::string_view record) { must(journal_->append(epoch(), record)); }

  SimDisk disk_;
  ManualExecutor executor_;
  std::vector<std::string> fatal_;
  std::vector<std::string> failed_;
  std::vector<std::optional<Epoch>> announced_;
  std::unique_ptr<Journal> journal_;
};

TEST_F(StreamJournalTest, AppendsOnlyQueueAndShareOneCommit) {
  const uint64_t points = disk_.write_points();
  for (int i = 0; i < 100; ++i) {
    must(journal_->reserve(1, 6));
    append("queued");
  }
  EXPECT_EQ(disk_.write_points(), points);
  EXPECT_THAT(read_to_end(*journal_, 0), ElementsAre("before"));
  EXPECT_EQ(executor_.queued(), 1);
  executor_.run_all();
  EXPECT_EQ(disk_.write_points(), points + 4) << "a write and a sync each, of data and state";
  EXPECT_EQ(journal_->state().durable, 101);
  EXPECT_EQ(announced_.size(), 1);
}

TEST_F(StreamJournalTest, TheOwnerGoesOnWhileACommitSyncs) {
  append("first");
  disk_.interleave([this] {
    append("second");
    EXPECT_THAT(read_to_end(*journal_, 0), ElementsAre("before"));
  });
  executor_.run_one();
  EXPECT_THAT(read_to_end(*journal_, 0), ElementsAre("before", "first"));
  executor_.run_one();
  EXPECT_THAT(read_to_end(*journal_, 0), ElementsAre("before", "first", "second"));
}

TEST_F(StreamJournalTest, ACommitDuringAReadRepeatsNothing) {
  append("during");
  disk_.interleave([this] { executor_.run_all(); });
  EXPECT_THAT(must(journal_->read(0, 100)), ElementsAre("before", "during"));
}

TEST_F(StreamJournalTest, QueuedTasksDoNothingOnceItHasEnded) {
  append("dropped");
  journal_.reset();
  const uint64_t points = disk_.write_points();
  EXPECT_TRUE(executor_.run_one());
  EXPECT_EQ(disk_.write_points(), points);
  EXPECT_THAT(announced_, IsEmpty());
}

TEST_F(StreamJournalTest, AFailedWriteAnnouncesLostAndThenANewEpoch) {
  const Epoch lost = epoch();
  disk_.fail_writes(1, ErrorKind::kIo);
  append("torn");
  executor_.run_all();
  EXPECT_THAT(announced_, ElementsAre(std::nullopt, testing::Gt(lost)));
  EXPECT_THAT(failed_, ElementsAre(HasSubstr("log/000000000001.segment")));
  EXPECT_THAT(fatal_, IsEmpty());
}

TEST_F(StreamJournalTest, AFailedSyncIsFatalAndIsNotTriedAgain) {
  const Epoch lost = epoch();
  disk_.fail_next_sync();
  append("doubtful");
  const uint64_t points = disk_.write_points();
  executor_.run_all();
  EXPECT_THAT(fatal_, ElementsAre(HasSubstr("cannot sync")));
  EXPECT_THAT(announced_, ElementsAre(std::nullopt));
  EXPECT_TRUE(fails_with(journal_->append(lost, "more"), ErrorKind::kUnavailable));
  EXPECT_TRUE(fails_with(journal_->reserve(1, 1), ErrorKind::kUnavailable));
  EXPECT_EQ(journal_->state().durable, 1);
  EXPECT_EQ(disk_.write_points(), points + 2);
}

TEST_F(StreamJournalTest, AFailedRecoveryIsFatal) {
  disk_.fail_writes(2, ErrorKind::kIo);
  append("torn");
  executor_.run_all();
  EXPECT_THAT(fatal_, ElementsAre(HasSubstr("log/state")));
  EXPECT_EQ(journal_->state().owned, std::nullopt);
}

TEST_F(StreamJournalTest, OpensWhereEvenOverwritingNeedsRoom) {
  disk_.fail_writes(SimDisk::kUnlimited, ErrorKind::kDiskFull);
  reopen();
  EXPECT_THAT(read_to_end(*journal_, 0), ElementsAre("before"));
  EXPECT_TRUE(fails_with(journal_->reserve(1, 1), ErrorKind::kDiskFull));
  disk_.fail_writes(0, ErrorKind::kDiskFull);
  append("after");
  executor_.run_all();
  EXPECT_THAT(announced_, ElementsAre(epoch()));
  EXPECT_THAT(read_to_end(*journal_, 0), ElementsAre("before", "after"));
}

TEST_F(StreamJournalTest, AFailedSyncOfAPromiseThatWasPutOffIsFatal) {
  disk_.fail_writes(2, ErrorKind::kDiskFull);
  reopen();
  disk_.fail_next_sync();
  EXPECT_TRUE(fails_with(journal_->reserve(1, 1), ErrorKind::kIo));
  EXPECT_TRUE(fails_with(journal_->reserve(1, 1), ErrorKind::kUnavailable));
  executor_.run_all();
  EXPECT_THAT(fatal_, ElementsAre(HasSubstr("cannot sync log/state")));
}

TEST_F(StreamJournalTest, AReadFindsDamageThatCameAfterTheStart) {
  const std::string path = "log/000000000001.segment";
  disk_.flip(path, disk_.files().at(path).find("before"));
  EXPECT_TRUE(fails_with(journal_->read(0, 1), ErrorKind::kDamaged, path + ": offset "));
}

// Most telling under ThreadSanitizer.
TEST(StreamJournalThreadTest, AppendsReadsAndTrimsWhileCommitsRun) {
  LinuxRig rig;
  const std::unique_ptr<Journal> journal = rig.open();
  const Epoch epoch = journal->state().owned.value_or(Epoch());
  const auto record_at = [](Position at) {
    return std::to_string(at) + std::string(at % 500, '.');
  };
  constexpr Position kRecords = 20'000;
  Position appended = 0;
  Position seen = 0;
  for (int turn = 0; turn < 100'000 && seen < kRecords; ++turn) {
    if (appended < kRecords) {
      must(journal->append(epoch, record_at(appended++)));
    } else {
      rig.step();
    }
    for (const std::string& record : must(journal->read(seen, 1 << 20))) {
      ASSERT_EQ(record, record_at(seen++));
    }
    journal->trim(seen);
  }
  EXPECT_EQ(seen, kRecords);
  EXPECT_GT(journal->state().first, 0);
}

}  // namespace
}  // namespace freshet
