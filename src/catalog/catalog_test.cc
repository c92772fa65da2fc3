#include "catalog/catalog.h"

#include <gtest/gtest.h>

#include "base/testing/manual_executor.h"
#include "base/testing/outcome.h"
#include "base/testing/sim_disk.h"
#include "journal/stream/stream_journal.h"

namespace freshet {
namespace {

class CatalogTest : public testing::Test {
 protected:
  Epoch epoch() { return journal_->state().owned.value(); }

  SimDisk disk_;
  ManualExecutor executor_;
  std::unique_ptr<Journal> journal_ =
      must(open_stream_journal(disk_, executor_, "catalog", {.segment_bytes = 1}));
};

TEST_F(CatalogTest, TheLastDurableRecordCountsAndOlderOnesGo) {
  EXPECT_EQ(must(read_catalog(*journal_)).shards, 0);
  for (uint64_t number = 1; number <= 9; ++number) {
    const ModelPtr model = must(load_model(fmt::format("[types.t{}.fields]", number)));
    must(append_catalog(*journal_, epoch(), {4, {number, model}}));
    EXPECT_EQ(must(read_catalog(*journal_)).model.number, number - 1);
    executor_.run_all();
  }
  const Catalog catalog = must(read_catalog(*journal_));
  EXPECT_EQ(catalog.shards, 4);
  EXPECT_EQ(catalog.model.model->types.at(0).name, "t9");
  EXPECT_GT(journal_->state().first, 0);
}

TEST_F(CatalogTest, ANewerFormatIsRefused) {
  must(journal_->append(epoch(), "\x02"));
  executor_.run_all();
  EXPECT_TRUE(fails_with(read_catalog(*journal_), ErrorKind::kDamaged, "has format 2"));
}

}  // namespace
}  // namespace freshet
