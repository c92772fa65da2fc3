#include "base/json.h"

#include <gmock/gmock.h>

#include <random>

#include "base/json_writer.h"

namespace freshet {
namespace {

using testing::HasSubstr;
using namespace std::string_view_literals;

// The text written again, or "! " and why it was refused.
std::string rewritten(JsonParser& parser, std::string_view text) {
  const auto parsed = parser.parse(text);
  if (!parsed.ok()) return "! " + parsed.error().message;
  std::string out;
  append_json(out, **parsed);
  return out;
}

TEST(Json, KeepsValuesAsTheyWereWritten) {
  JsonParser parser;
  for (const std::string_view text :
       {"0", "-0", "19.990", "1E+400", "-1.5e-7", "true", "false", "null", R"("")", "[]", "{}",
        "123456789012345678901234567890123456789.123456789012", R"("é\n\"\\\u0000")",
        R"({"a":[1,{"b":null},[]],"a":"twice","":true})"}) {
    EXPECT_EQ(rewritten(parser, text), text);
  }
  const std::string digits(5000, '7');
  EXPECT_EQ(rewritten(parser, digits), digits);
}

TEST(Json, DropsSpaceEscapesAndAByteOrderMark) {
  JsonParser parser;
  EXPECT_EQ(rewritten(parser, "\xef\xbb\xbf {\"\\u0061\" : [ 1 ,\n2\t, null\r] } "),
            R"({"a":[1,2,null]})");
  EXPECT_EQ(rewritten(parser, R"("\ud83d\ude00\/")"), "\"😀/\"");
}

TEST(Json, RefusesWhatIsNotJson) {
  JsonParser parser;
  std::istringstream texts(R"(| |01|-|+1|1.|.5|1e|1e+|0x10|1.2.3|NaN|Infinity|tru|truex|nul|True|
    1 2|1,2|1,|,1|1]|1] [2|]|[|[[1]|[1,]|[,1]|[1 2]|[1}|[1:2]|{|{"a"|{"a":|{"a":}|{"a":1|{"a":1,}|
    {"a":1]|{"a" 1}|{a:1}|{1:1}|{"a":1}}|{"a":1} x|{"a":"b":"c"}|["a":1]|"a|"a""b"|1"a"|'a'|"\x"|
    "\u12"|"\ud800"|"\udc00"|"\ud800\u0041"|{"\ud800":1}|[1]//|\)");
  for (std::string text; std::getline(texts, text, '|');) {
    const auto parsed = parser.parse(text);
    ASSERT_FALSE(parsed.ok()) << text;
    EXPECT_EQ(parsed.error().kind, ErrorKind::kMalformed) << text;
  }
  EXPECT_FALSE(parser.parse("1\0"sv).ok());
}

TEST(Json, NamesTheOffset) {
  JsonParser parser;
  EXPECT_THAT(rewritten(parser, "[1, 02]"), HasSubstr("offset 4: expected a value, not '02'"));
  EXPECT_THAT(rewritten(parser, "[\"é\xff\"]"), HasSubstr("offset 4: the text is not UTF-8"));
  EXPECT_THAT(rewritten(parser, "[\"a\nb\"]"), HasSubstr("offset 3: a line break"));
  EXPECT_THAT(rewritten(parser, R"(["a", "b\"])"), HasSubstr("offset 6: this string is not"));
  EXPECT_THAT(rewritten(parser, "[1 2, 3]"), HasSubstr("offset 3: expected ','"));
  EXPECT_THAT(rewritten(parser, "{} {}"), HasSubstr("offset 3: more text"));
  EXPECT_THAT(rewritten(parser, R"({"a": )"), HasSubstr("offset 6: it ends"));
}

TEST(Json, LimitsNesting) {
  JsonParser parser;
  const auto nested = [](size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  EXPECT_TRUE(parser.parse(nested(kMaxJsonDepth)).ok());
  EXPECT_EQ(parser.parse(nested(kMaxJsonDepth + 1)).error().kind, ErrorKind::kTooLarge);
  EXPECT_EQ(parser.parse(nested(100'000)).error().kind, ErrorKind::kTooLarge);
}

TEST(Json, ValuesStayInPlaceAsADocumentGrows) {
  JsonParser parser;
  for (const int rows : {3000, 10, 7000}) {
    std::string text;
    JsonWriter json(text);
    json.begin_array();
    for (int i = 0; i < rows; ++i) json.begin_object().key("n").integer(i).end_object();
    json.end_array();
    EXPECT_EQ(rewritten(parser, text), text);
  }
}

TEST(Json, AnyMixOfTokensIsRefusedOrComesBackTheSame) {
  const std::string_view tokens[] = {"[", "]", "{", "}", ",", ":", "\"a\"", "1", "null", "\""};
  std::mt19937 random(1);
  JsonParser parser;
  int accepted = 0;
  for (int round = 0; round < 50'000; ++round) {
    std::string text;
    for (size_t i = random() % 8; i > 0; --i) text += tokens[random() % std::size(tokens)];
    const std::string again = rewritten(parser, text);
    if (again.starts_with('!')) continue;
    ASSERT_EQ(again, text);
    ++accepted;
  }
  EXPECT_GT(accepted, 1000);
}

TEST(Json, FindsMembersOfObjectsOnly) {
  JsonParser parser;
  const Json& root = **parser.parse(R"({"a": 1, "b": [2]})");
  EXPECT_EQ(root.find("a")->text, "1");
  EXPECT_EQ(root.find("c"), nullptr);
  EXPECT_EQ(root.find("b")->find(""), nullptr);
}

TEST(JsonWriter, PlacesCommasAndAlwaysWritesUtf8) {
  std::string out = "data: ";
  JsonWriter json(out);
  json.begin_object().key("a").begin_array().integer(INT64_MIN).boolean(true).null().end_array();
  json.key("b").begin_object().end_object().key("c").string("é\xff\x1b\xc3").end_object();
  EXPECT_EQ(out,
            R"(data: {"a":[-9223372036854775808,true,null],"b":{},"c":"é\ufffd\u001b\ufffd"})");
}

}  // namespace
}  // namespace freshet
