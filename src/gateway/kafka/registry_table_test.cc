#include "gateway/kafka/registry_table.h"

#include <gtest/gtest.h>

#include "stream/host/message_batch.h"

namespace freshet {
namespace {

class RegistryTableTest : public testing::Test {
 protected:
  bool write(std::string_view writer, const std::vector<RegistryChange>& changes) {
    log_.push_back(make_record({}, RecordKind::kBatch, {}, {0, table_.next()},
                               {.producer = writer,
                                .count = static_cast<uint32_t>(changes.size()),
                                .format = kMessageBatchFormat,
                                .payload = RegistryTable::pack(changes)}));
    return table_.fold(log_.back());
  }
  void claim(const std::string& writer) { write(writer, {{std::string(kCoordinatorKey), writer}}); }

  RegistryTable table_;
  LogRecords log_;
};

TEST_F(RegistryTableTest, IgnoresADeposedCoordinator) {
  claim("1/a");
  EXPECT_TRUE(write("1/a", {{"offset", "5"}}));
  claim("2/b");
  EXPECT_FALSE(write("1/a", {{"offset", "4"}}));
  EXPECT_EQ(table_.get("offset"), "5");
}

TEST_F(RegistryTableTest, ARestatementUndoesNoChangeThatOvertookIt) {
  claim("1/a");
  write("1/a", {{"old", "1"}, {"changed", "1"}, {"erased", "1"}});
  const std::vector<RegistryChange> restated = table_.restatement();
  write("1/a", {{"changed", "2"}, {"erased"}});
  write("1/a", restated);

  RegistryTable late;
  EXPECT_FALSE(late.restore(log_[3], log_[3].start.sequence));
  ASSERT_TRUE(late.restore(log_[3], log_[2].start.sequence));
  EXPECT_EQ(late.next(), log_[2].start.sequence);
  late.fold(log_[2]);
  late.fold(log_[3]);
  for (const RegistryTable* table : {&table_, &late}) {
    EXPECT_EQ(table->get("old"), "1");
    EXPECT_EQ(table->get("changed"), "2");
    EXPECT_EQ(table->get("erased"), "");
  }
}

TEST_F(RegistryTableTest, WhenFullItStillTakesChangesThatDoNotGrow) {
  claim("1/a");
  write("1/a", {{"large", std::string(RegistryTable::kMostBytes, 'x')}, {"offset", "1"}});
  EXPECT_TRUE(table_.has_room_for({{"offset", "2"}}));
  EXPECT_FALSE(table_.has_room_for({{"another", "1"}}));
}

}  // namespace
}  // namespace freshet
