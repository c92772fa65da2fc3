#include <gmock/gmock.h>

#include <cmath>

#include "bytes.h"
#include "freshet/json.h"
#include "outbox.h"

namespace freshet::sdk {
namespace {

TEST(SdkJson, KeepsEachNumberAsItWasWritten) {
  const std::string text = R"({"a":[0.10,-1e-7,123456789012345678901234567890],"b":"\"é\u0001"})";
  EXPECT_EQ(Json::parse(text).dump(), text);
  EXPECT_EQ(Json::parse(" [ 1 , null , true ] ").dump(), "[1,null,true]");
  EXPECT_EQ(Json::parse("-9223372036854775808").integer(), INT64_MIN);
  EXPECT_EQ((Json{{"a", {{"b", 19.99}}}}).dump(), R"({"a":{"b":19.99}})");
}

TEST(SdkJson, RefusesWhatIsNotJson) {
  for (const char* text : {"", "1,2", "1],[2", "01", "1.", "-", "nul", "{\"a\"}", "[1", "\"a"}) {
    EXPECT_THROW(Json::parse(text), std::invalid_argument) << text;
  }
  EXPECT_THROW(Json::parse(std::string(999, '[') + std::string(999, ']')), std::invalid_argument);
  EXPECT_THROW(Json::decimal("1,\"b\":2"), std::invalid_argument);
  EXPECT_THROW(Json(std::nan("")).dump(), std::invalid_argument);
  EXPECT_THROW(Json("\xff").dump(), std::invalid_argument);
  EXPECT_THROW(Json::parse("9223372036854775808").integer(), std::invalid_argument);
  EXPECT_THROW(Json(1.5).integer(), std::invalid_argument);
  EXPECT_THROW(Json(1).text(), std::invalid_argument);
}

TEST(SdkBytes, FindsEveryByteThatIsNotPlainAtEveryPlace) {
  for (int byte = 0; byte < 256; ++byte) {
    for (size_t at = 0; at < 19; ++at) {
      std::string text(19, 'a');
      text[at] = static_cast<char>(byte);
      EXPECT_EQ(is_plain(text), byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\') << byte;
    }
  }
}

TEST(Outbox, SendsAgainOnlyWhatIsNotConfirmed) {
  Outbox outbox("p", 2);
  outbox.add({"a"});
  outbox.take();
  outbox.add({"b"});
  outbox.add({"\xff", "k"});
  const std::string second = *outbox.take();
  EXPECT_EQ(second, R"({"producer":"p","partition":2,"sequence":1,"messages":[{"value":"b"},)"
                    R"({"value_base64":"/w==","key":"k"}]})");
  EXPECT_TRUE(outbox.confirm(2));
  EXPECT_FALSE(outbox.confirm(2));
  EXPECT_FALSE(outbox.has_unsent());
  outbox.rewind();
  EXPECT_EQ(*outbox.take(), second);
  outbox.confirm(3);
  EXPECT_EQ(outbox.bytes(), 0);
}

}  // namespace
}  // namespace freshet::sdk
