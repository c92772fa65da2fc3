#include "stream/log/segment_log.h"

#include <gmock/gmock.h>

#include <map>
#include <string>
#include <vector>

#include "base/testing/outcome.h"
#include "base/testing/sim_disk.h"
#include "stream/log/block.h"

namespace freshet {
namespace {

using testing::ElementsAre;
using Files = std::map<std::string, std::string>;

constexpr Epoch kEpoch{.counter = 3, .claimant = 2};
constexpr size_t kVersionOffset = 8;

std::string segment(uint64_t number) { return segment_path("log", number); }

class SegmentLogTest : public testing::Test {
 protected:
  void SetUp() override { must(reopen()); }

  Status reopen() {
    FRESHET_ASSIGN(log_, SegmentLog::open(disk_, "log", segment_bytes_));
    return {};
  }

  Entry next_entry(std::string_view payload) const {
    return {kEpoch, Message{.partition = {.sequence = log_->end().sequence}, .payload = payload}};
  }

  void flush() {
    const Flush flush = log_->begin_flush();
    ASSERT_FALSE(flush.run());
    log_->finish_flush(flush);
  }

  // A marker and then twelve messages of one size, in three segments, the last with room to spare.
  std::vector<std::string> fill(char letter = 'a') {
    must(log_->append({.epoch = kEpoch}));
    std::vector<std::string> payloads;
    for (int i = 0; i < 12; ++i) {
      must(log_->append(next_entry(payloads.emplace_back(40, static_cast<char>(letter + i)))));
    }
    flush();
    EXPECT_EQ(log_->synced().last_segment, 3);
    return payloads;
  }

  std::vector<std::string> payloads() const {
    std::vector<std::string> found;
    for (PartitionSequence at = log_->first(); at < log_->synced().end.sequence;) {
      SegmentReader reader = must(log_->read_near(at, 0));
      while (!reader.done()) {
        const Entry entry = must(reader.next());
        if (entry.message) found.emplace_back(entry.message->payload);
      }
      at = reader.cursor().sequence;
    }
    return found;
  }

  void restore(const Files& files) {
    for (const auto& [path, bytes] : disk_.files()) must(disk_.remove(path));
    for (const auto& [path, bytes] : files) disk_.put(path, bytes);
  }

  void expect_refused(const Files& files, const std::string& text) {
    restore(files);
    EXPECT_TRUE(fails_with(reopen(), ErrorKind::kDamaged, text));
    EXPECT_TRUE(disk_.files() == files) << "a refusal changed the files";
  }

  SimDisk disk_;
  uint64_t segment_bytes_ = 530;
  std::unique_ptr<SegmentLog> log_;
};

TEST_F(SegmentLogTest, KeepsEpochsCoordinatesPromiseAndRank) {
  const Epoch highest{UINT64_MAX, UINT32_MAX};
  const Entry marker{.epoch = highest};
  const Entry message{highest, Message{{UINT64_MAX, ProducerSequence{UINT64_MAX - 1}},
                                       {UINT64_MAX - 2, LaneSequence{UINT64_MAX - 3}},
                                       {UINT64_MAX - 4, PartitionSequence{0}},
                                       "payload"}};
  log_->promise(highest);
  must(log_->append(marker));
  must(log_->append(message));
  flush();
  disk_.crash();
  must(reopen());

  EXPECT_EQ(log_->synced().promise, highest);
  EXPECT_EQ(log_->synced().rank(), (LogRank{highest, 2}));
  EXPECT_EQ(log_->end().sequence, PartitionSequence{1}) << "a marker takes no sequence";
  SegmentReader reader = must(log_->read_near(PartitionSequence{0}, 0));
  EXPECT_EQ(must(reader.next()), marker);
  EXPECT_EQ(must(reader.next()), message);
  EXPECT_TRUE(reader.done());
}

TEST_F(SegmentLogTest, EveryFlippedByteIsReportedOrHarmless) {
  const std::vector<std::string> written = fill();
  const Files intact = disk_.files();
  const uint64_t synced_end = log_->synced().end.offset;
  for (const auto& [path, bytes] : intact) {
    for (uint64_t offset = 0; offset < bytes.size(); ++offset) {
      SCOPED_TRACE(fmt::format("{} at {}", path, offset));
      Files files = intact;
      files[path][offset] = static_cast<char>(bytes[offset] ^ (1 << (offset % 8)));
      restore(files);
      const Status opened = reopen();
      const bool is_synced_data =
          path != "log/state" && (path != segment(3) || offset < synced_end);
      if (opened.ok()) {
        ASSERT_FALSE(is_synced_data);
        ASSERT_EQ(payloads(), written);
        continue;
      }
      const std::string place = path + ": offset ";
      ASSERT_TRUE(fails_with(opened, ErrorKind::kDamaged, place));
      const uint64_t reported = std::stoull(opened.error().message.substr(place.size()));
      ASSERT_LT(offset - reported, kBlockBytes) << "not the start of the damaged entry or block";
      ASSERT_TRUE(disk_.files() == files);
    }
  }
}

TEST_F(SegmentLogTest, EveryCutIntoSyncedDataIsReported) {
  fill();
  must(reopen());  // which drops the spare room
  const Files intact = disk_.files();
  for (const std::string& path : {segment(2), segment(3)}) {
    for (size_t size = 0; size < intact.at(path).size(); ++size) {
      Files files = intact;
      files[path].resize(size);
      expect_refused(files, path + ": offset ");
    }
  }
}

TEST_F(SegmentLogTest, EveryMissingFileIsReported) {
  fill();
  const Files intact = disk_.files();
  for (const auto& [path, bytes] : intact) {
    Files files = intact;
    files.erase(path);
    expect_refused(files, path + ": offset 0: stored data is damaged: the file is missing");
  }
}

TEST_F(SegmentLogTest, OneCopyOfTheStateIsEnoughAndRepairsTheOther) {
  const std::vector<std::string> written = fill();
  for (const uint64_t copy : {uint64_t{0}, kSecondStateOffset}) {
    disk_.flip("log/state", copy + 20);
    must(reopen());
    EXPECT_EQ(payloads(), written);
  }
  disk_.flip("log/state", 20);
  disk_.flip("log/state", kSecondStateOffset + 20);
  expect_refused(disk_.files(), "log/state: offset 0");
}

TEST_F(SegmentLogTest, TheLaterCopyOfTheStateCounts) {
  const std::string earlier = disk_.files().at("log/state");
  const std::vector<std::string> written = fill();
  const Files intact = disk_.files();
  for (const uint64_t copy : {uint64_t{0}, kSecondStateOffset}) {
    Files files = intact;
    files["log/state"].replace(copy, kBlockBytes, earlier, copy, kBlockBytes);
    restore(files);
    must(reopen());
    EXPECT_EQ(payloads(), written);
  }
}

TEST_F(SegmentLogTest, ANewerFormatIsRefused) {
  fill();
  const Files intact = disk_.files();
  for (const auto& [path, bytes] : intact) {
    Files files = intact;
    ++files[path][kVersionOffset];
    expect_refused(files, path + ": offset 8: format version 2 is newer");
  }
}

TEST_F(SegmentLogTest, IntactDataInTheWrongPlaceIsReported) {
  fill('A');
  const Files other_log = disk_.files();
  restore({});
  must(reopen());
  fill('a');
  const Files intact = disk_.files();

  Files files = intact;
  files[segment(2)] = intact.at(segment(1));
  expect_refused(files, segment(2) + ": offset 0");

  files[segment(2)] = other_log.at(segment(2));
  expect_refused(files, segment(2));

  // The same offset, size, epoch and sequence, behind other entries.
  files = intact;
  files[segment(3)].replace(kBlockBytes, std::string::npos, other_log.at(segment(3)), kBlockBytes);
  expect_refused(files, segment(3) + ": offset 128");

  files = intact;
  files["log/state"] = other_log.at("log/state");
  expect_refused(files, "not those that log/state follows");
}

TEST_F(SegmentLogTest, ATornWriteNeverComesBackBehindNewerEntries) {
  must(log_->append(next_entry("synced")));
  flush();
  const std::string state = disk_.files().at("log/state");
  must(log_->append(next_entry("torn 1")));
  must(log_->append(next_entry("torn 2")));
  flush();
  const std::string torn = disk_.files().at(segment(1));
  disk_.put("log/state", state);
  must(reopen());
  EXPECT_THAT(payloads(), ElementsAre("synced"));

  must(log_->append(next_entry("newer!")));
  flush();
  const uint64_t end = log_->end().offset;
  disk_.put(segment(1), disk_.files().at(segment(1)).substr(0, end) + torn.substr(end));
  must(reopen());
  EXPECT_THAT(payloads(), ElementsAre("synced", "newer!"));
}

TEST_F(SegmentLogTest, TrimmingRemovesWholeSegmentsButNeverTheLast) {
  const std::vector<std::string> written = fill();
  log_->trim(PartitionSequence{4});
  EXPECT_FALSE(log_->needs_flush());
  log_->trim(PartitionSequence{12});
  flush();
  EXPECT_THAT(must(disk_.list("log")), ElementsAre("000000000003.segment", "state"));
  must(reopen());
  EXPECT_EQ(log_->first(), PartitionSequence{10});
  EXPECT_THAT(payloads(), ElementsAre(written[10], written[11]));
}

TEST_F(SegmentLogTest, RoomStartsSmallAndGrowsInFewSteps) {
  segment_bytes_ = 16 << 20;
  must(reopen());
  must(log_->append(next_entry("small")));
  EXPECT_LT(disk_.used_bytes(), 24 << 10);
  const uint64_t points = disk_.write_points();
  for (int i = 0; i < 1000; ++i) must(log_->append(next_entry(std::string(1000, 'x'))));
  EXPECT_LE(disk_.write_points() - points, 7);
}

TEST_F(SegmentLogTest, TakesOnlyWhatItNeedsOfADiskThatIsNearlyFull) {
  segment_bytes_ = 16 << 20;
  must(reopen());
  disk_.set_capacity(disk_.used_bytes() + 1000);
  EXPECT_TRUE(fails_with(log_->reserve(1, 1000), ErrorKind::kDiskFull));
  EXPECT_TRUE(fails_with(log_->reserve(SIZE_MAX, SIZE_MAX), ErrorKind::kDiskFull));
  EXPECT_THAT(must(disk_.list("log")), ElementsAre("state"));
  for (int i = 0; i < 2; ++i) must(log_->append(next_entry(std::string(350, 'x'))));
  EXPECT_TRUE(fails_with(log_->append(next_entry(std::string(350, 'x'))), ErrorKind::kDiskFull));
  flush();
  EXPECT_EQ(payloads().size(), 2);
}

}  // namespace
}  // namespace freshet
