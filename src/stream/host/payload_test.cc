#include <gmock/gmock.h>

#include "stream/host/message_batch.h"
#include "stream/host/partitioner.h"

namespace freshet {
namespace {

using namespace std::string_view_literals;

// Kafka's own tests expect these hashes.
TEST(Partitioner, HashesAsKafkaDoes) {
  const auto hash = [](std::string_view key) { return static_cast<int32_t>(kafka_murmur2(key)); };
  EXPECT_EQ(hash("21"), -973932308);
  EXPECT_EQ(hash("abc"), 479470107);
  EXPECT_EQ(hash("foobar"), -790332482);
  EXPECT_EQ(hash("a-little-bit-long-string"), -985981536);
  EXPECT_EQ(partition_of_key("foobar", 50), 16);
}

std::vector<UserMessage> unpacked(std::string_view payload) {
  std::vector<UserMessage> messages;
  MessageBatchReader reader(payload);
  for (UserMessage message; reader.next(message);) messages.push_back(message);
  return messages;
}

TEST(MessageBatches, KeepEmptyApartFromMissing) {
  const std::vector<UserMessage> messages = {
      {"a\0\xff"sv, "key", {{"h", "1"}, {"h", ""}}}, {}, {"", ""}, {std::nullopt, "key"}, {"last"}};
  std::string payload;
  for (const UserMessage& message : messages) append_message(payload, message);
  EXPECT_EQ(unpacked(payload), messages);

  payload.pop_back();
  EXPECT_EQ(unpacked(payload).size(), messages.size() - 1);
}

}  // namespace
}  // namespace freshet
