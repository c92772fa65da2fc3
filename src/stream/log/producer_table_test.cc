#include "stream/log/producer_table.h"

#include <gtest/gtest.h>

#include <string>

namespace freshet {
namespace {

void fold_batch(ProducerTable& table, const std::string& producer, uint64_t first) {
  const MessageBatch batch{producer, ProducerSequence{first}, {}, 0, 1};
  table.fold(make_record({}, RecordKind::kBatch, {}, {table.offset(), first}, batch));
}

TEST(ProducerTable, ACutBringsBackTheFiveBatchesBeforeIt) {
  ProducerTable table;
  for (uint64_t i = 0; i < 6; ++i) fold_batch(table, "p", i);
  const uint64_t cut = table.offset();
  table.settle(cut);
  for (uint64_t i = 6; i < 20; ++i) fold_batch(table, "p", i);
  fold_batch(table, "q", 0);

  const ProducerSnapshot snapshot = table.snapshot();
  ASSERT_EQ(snapshot.producers.size(), 1U);
  ASSERT_EQ(snapshot.producers.at("p").size(), 5U);
  EXPECT_EQ(snapshot.producers.at("p").front().start.sequence, 1U);
  table.cut(cut);
  EXPECT_EQ(table.next_of("p"), ProducerSequence{6});
  EXPECT_FALSE(table.next_of("q"));
}

TEST(ProducerTable, ForgetsThoseThatWereSilentLongest) {
  ProducerTable table;
  for (size_t i = 0; i <= ProducerTable::kMostProducers; ++i) {
    fold_batch(table, std::to_string(i), 0);
  }
  fold_batch(table, "0", 1);
  table.settle(table.offset());
  EXPECT_TRUE(table.next_of("0"));
  EXPECT_FALSE(table.next_of("1"));
  EXPECT_TRUE(table.next_of(std::to_string(ProducerTable::kMostProducers / 2)));
}

}  // namespace
}  // namespace freshet
