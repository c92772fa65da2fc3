#include <gmock/gmock.h>

#include <set>
#include <string>

#include "base/crc32c.h"
#include "base/testing/outcome.h"
#include "base/testing/sim_disk.h"

namespace freshet {
namespace {

using testing::UnorderedElementsAre;

TEST(Crc32cTest, GivesTheStandardCheckValueWholeOrInParts) {
  EXPECT_EQ(crc32c("123456789"), 0xe3069283);
  EXPECT_EQ(crc32c("6789", crc32c("12345")), 0xe3069283);
  EXPECT_EQ(crc32c({}, 7), 7);
}

// Every way in which crashes leave a two-sector file of 'a' after `change`: each file's name, and
// the letter that fills each of its sectors.
template <typename Change>
std::set<std::string> crash_outcomes(Change change) {
  std::set<std::string> outcomes;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    SimDisk disk(seed);
    disk.put("f", std::string(2 * kSectorBytes, 'a'));
    change(disk, *must(disk.open("f")));
    disk.crash();
    std::string outcome;
    for (const auto& [path, bytes] : disk.files()) {
      outcome += path + ":";
      for (size_t at = 0; at < bytes.size(); at += kSectorBytes) {
        EXPECT_EQ(bytes.substr(at, kSectorBytes), std::string(kSectorBytes, bytes[at]));
        outcome += bytes[at];
      }
    }
    outcomes.insert(outcome);
  }
  return outcomes;
}

void overwrite(File& file) { must(file.write(0, std::string(2 * kSectorBytes, 'b'))); }

TEST(SimDiskTest, ACrashDropsKeepsOrTearsWhatWasNotSynced) {
  EXPECT_THAT(crash_outcomes([](SimDisk&, File& file) { overwrite(file); }),
              UnorderedElementsAre("f:aa", "f:ab", "f:ba", "f:bb"));
  EXPECT_THAT(crash_outcomes([](SimDisk& disk, File&) { must(disk.rename("f", "g")); }),
              UnorderedElementsAre("f:aa", "g:aa"));
}

TEST(SimDiskTest, ACrashKeepsWhatWasSynced) {
  const auto change = [](SimDisk& disk, File& file) {
    overwrite(file);
    must(file.sync());
    must(disk.rename("f", "g"));
    must(disk.sync_folder(""));
  };
  EXPECT_THAT(crash_outcomes(change), UnorderedElementsAre("g:bb"));
  const auto without_syncs = [&](SimDisk& disk, File& file) {
    disk.ignore_syncs(true);
    change(disk, file);
  };
  EXPECT_THAT(crash_outcomes(without_syncs), testing::Contains("f:aa"));
}

TEST(SimDiskTest, PowerEndsAtTheChosenWritePoint) {
  SimDisk disk;
  const auto file = must(disk.create("f"));
  disk.lose_power_after(1);
  must(file->write(0, "kept"));
  EXPECT_TRUE(fails_with(file->write(0, "lost"), ErrorKind::kIo));
  EXPECT_TRUE(fails_with(disk.open("f"), ErrorKind::kIo));
  EXPECT_EQ(disk.write_points(), 2);
  disk.restart();
  EXPECT_EQ(disk.files().at("f"), "kept");
  EXPECT_TRUE(fails_with(file->sync(), ErrorKind::kIo, "before the last restart"));
}

TEST(SimDiskTest, ALockEndsWithItsHolderOrTheProcess) {
  SimDisk disk;
  must(disk.make_folder("data"));
  must(disk.lock("data"));
  const auto lock = must(disk.lock("data"));
  EXPECT_TRUE(fails_with(disk.lock("data"), ErrorKind::kConflict));
  disk.crash();
  EXPECT_TRUE(disk.lock("data").ok());
}

}  // namespace
}  // namespace freshet
