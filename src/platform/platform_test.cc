#include <gmock/gmock.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <numeric>
#include <vector>

#include "base/testing/outcome.h"
#include "platform/linux_disk.h"
#include "platform/logging.h"
#include "platform/system_clock.h"
#include "platform/testing/scratch.h"
#include "platform/worker_thread.h"

namespace freshet {
namespace {

using testing::ElementsAre;

class LinuxDiskTest : public testing::Test {
 protected:
  static std::string contents(File& file) {
    std::string bytes(100, '?');
    bytes.resize(must(file.read(0, bytes)));
    return bytes;
  }

  ScratchFolder scratch_;
  std::string folder_ = scratch_.path();
  std::string path_ = folder_ + "/file";
  std::unique_ptr<Disk> disk_ = make_linux_disk();
};

TEST_F(LinuxDiskTest, WritesAllocatesAndTruncates) {
  const auto file = must(disk_->create(path_));
  must(file->write(2, "abc"));
  must(file->allocate(7));
  must(file->allocate(1));
  must(file->sync());
  EXPECT_EQ(contents(*must(disk_->open(path_))), std::string("\0\0abc\0\0", 7));
  must(file->truncate(3));
  EXPECT_EQ(contents(*file), std::string("\0\0a", 3));
  EXPECT_EQ(contents(*must(disk_->create(path_))), "");
}

TEST_F(LinuxDiskTest, MakesListsRenamesAndRemoves) {
  const std::string deep = folder_ + "/a/b";
  must(disk_->make_folder(deep + "/"));
  must(disk_->make_folder(deep));
  for (const char* name : {"/z", "/m", "/k"}) must(disk_->create(deep + name));
  must(disk_->rename(deep + "/z", deep + "/c"));
  must(disk_->remove(deep + "/k"));
  must(disk_->sync_folder(deep));
  EXPECT_THAT(must(disk_->list(deep)), ElementsAre("c", "m"));
  EXPECT_THAT(must(disk_->list(folder_)), ElementsAre("a"));
}

TEST_F(LinuxDiskTest, ErrorsNameThePathAndTheReason) {
  EXPECT_TRUE(fails_with(disk_->open(path_), ErrorKind::kUnknown, path_ + ": No such file"));
  EXPECT_TRUE(fails_with(disk_->list(path_), ErrorKind::kUnknown, path_));
  must(disk_->create(path_));
  EXPECT_TRUE(fails_with(disk_->make_folder(path_), ErrorKind::kIo, path_ + ": Not a directory"));
}

TEST_F(LinuxDiskTest, AFileSizeLimitIsAFullDisk) {
  const auto file = must(disk_->create(path_));
  const FileSizeLimit limit(1000);
  must(file->allocate(10));
  EXPECT_TRUE(fails_with(file->allocate(1001), ErrorKind::kDiskFull, path_));
  EXPECT_EQ(std::filesystem::file_size(path_), 10);
  EXPECT_TRUE(fails_with(file->write(998, "abcd"), ErrorKind::kDiskFull, path_));
}

TEST_F(LinuxDiskTest, ALockNamesItsFolderAndHolderUntilItEnds) {
  auto lock = must(disk_->lock(folder_));
  const auto second = disk_->lock(folder_);
  EXPECT_TRUE(fails_with(second, ErrorKind::kConflict, folder_));
  EXPECT_TRUE(fails_with(second, ErrorKind::kConflict, fmt::format("process {};", getpid())));
  EXPECT_FALSE(disk_->lock(folder_).ok()) << "a refusal must not free the lock";
  lock.reset();
  EXPECT_TRUE(disk_->lock(folder_).ok());
}

TEST_F(LinuxDiskTest, ALockNeedsNoRoom) {
  const FileSizeLimit limit(0);
  const auto lock = must(disk_->lock(folder_));
  EXPECT_TRUE(fails_with(disk_->lock(folder_), ErrorKind::kConflict, "another process"));
}

TEST(WorkerThreadTest, RunsEveryTaskInOrderBeforeItEnds) {
  std::vector<int> expected(1001);
  std::iota(expected.begin(), expected.end(), 0);
  std::vector<int> ran;
  {
    WorkerThread worker("test");
    for (int i = 0; i < 1000; ++i) worker.post([&ran, i] { ran.push_back(i); });
    worker.post([&] { worker.post([&] { ran.push_back(1000); }); });
  }
  EXPECT_EQ(ran, expected);
}

TEST(WorkerThreadTest, KeepsTheStartOfALongName) {
  std::array<char, 16> name{};
  WorkerThread("a-name-that-is-too-long").post([&] {
    pthread_getname_np(pthread_self(), name.data(), name.size());
  });
  EXPECT_STREQ(name.data(), "a-name-that-is-");
}

TEST(SystemClockTest, StartsAtTheWallTimeAndNeverGoesBack) {
  const Time before = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  const SystemClock clock;
  const Time first = clock.now();
  EXPECT_LT(std::chrono::abs(first - before), std::chrono::hours(1));
  EXPECT_GE(clock.now(), first);
}

TEST(LoggingTest, WritesTextAsItIsToStandardError) {
  testing::internal::CaptureStderr();
  log_warning("100% of {} stays");
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::EndsWith("Z warning 100% of {} stays\n"));
}

}  // namespace
}  // namespace freshet
