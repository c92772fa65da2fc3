#include "stream/log/ledger.h"

#include <gtest/gtest.h>

#include <string>

#include "base/testing/outcome.h"
#include "base/testing/sim_disk.h"

namespace freshet {
namespace {

constexpr StoreLimits kSmallLedger{.inline_bytes = 200, .ledger_bytes = 0, .page_bytes = 512};

// Appends a record to one file, and notes in the same change where the file ends.
Status commit_record(Ledger& ledger, std::string& file, size_t size) {
  const std::string payload(size, static_cast<char>('a' + file.size() % 26));
  const LogRecord record =
      make_record({}, RecordKind::kBatch, {}, {file.size()}, {.payload = payload});
  file += record.bytes;
  FRESHET_TRY(ledger.commit({{.writes = {{"a.records", record.start.offset, {record}}},
                              .values = {{"end", std::to_string(file.size())}}}}));
  return {};
}

TEST(Ledger, KeepsEveryCommitThroughAPowerCutAtAnyWrite) {
  for (uint64_t run = 0; run < 1500; ++run) {
    SimDisk disk(run);
    disk.lose_power_after(run / 6);
    std::string file;
    size_t confirmed = 0;
    Result<std::unique_ptr<Ledger>> ledger = Ledger::open(disk, "d", kSmallLedger);
    const bool begun = ledger.ok() && (*ledger)->commit({}).ok();
    for (size_t i = 0; begun && commit_record(**ledger, file, i % 7 * 40).ok(); ++i) {
      confirmed = file.size();
    }
    disk.crash();

    const Ledger::Values values = must(Ledger::open(disk, "d", kSmallLedger))->values();
    const size_t end = values.empty() ? 0 : std::stoul(values.at("end"));
    ASSERT_TRUE(end == confirmed || end == file.size()) << run;
    ASSERT_EQ(disk.files()["d/a.records"].substr(0, end), file.substr(0, end)) << run;
  }
}

class DamagedLedger : public testing::Test {
 public:
  DamagedLedger() {
    const std::unique_ptr<Ledger> ledger = must(Ledger::open(disk, "d", kSmallLedger));
    for (int i = 0; i < 3; ++i) must(commit_record(*ledger, file, 10));
  }

  void damage_page(uint64_t slot) { disk.flip("d/ledger-1", slot * kSmallLedger.page_bytes + 34); }

  SimDisk disk;
  std::string file;
};

TEST_F(DamagedLedger, OneBadCopyOfTheLastCommitIsNoTornTail) {
  damage_page(4);
  EXPECT_EQ(must(Ledger::open(disk, "d", kSmallLedger))->values().at("end"),
            std::to_string(file.size()));
}

TEST_F(DamagedLedger, TwoBadCopiesStopTheStart) {
  damage_page(2);
  damage_page(3);
  EXPECT_TRUE(fails_with(Ledger::open(disk, "d", kSmallLedger), ErrorKind::kDamaged,
                         "d/ledger-1: offset 1024"));
}

TEST_F(DamagedLedger, AMissingFileStopsEveryStart) {
  must(disk.remove("d/ledger-1"));
  for (int start = 0; start < 2; ++start) {
    EXPECT_TRUE(fails_with(Ledger::open(disk, "d", kSmallLedger), ErrorKind::kDamaged, "missing"));
  }
}

}  // namespace
}  // namespace freshet
