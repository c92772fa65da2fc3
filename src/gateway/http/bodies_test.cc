#include "gateway/http/bodies.h"

#include <gmock/gmock.h>

namespace freshet {
namespace {

using testing::HasSubstr;

std::string spell_fields(const Batch& batch, const Run& fields) {
  std::string out;
  for (const Assignment& field : fields.in(batch.assignments)) {
    out += fmt::format(" {}={}", field.name, field.value.text);
  }
  return out;
}

// One line an action. A '+' marks a target that is made if it is missing.
std::string spell_batch(const Batch& batch) {
  constexpr const char* kVerbs[] = {"create", "update", "put", "link", "unlink", "delete", "do "};
  std::string out;
  for (const Action& action : batch.actions) {
    out += fmt::format("{}{} {}:{}", kVerbs[static_cast<size_t>(action.verb)], action.name,
                       action.node, action.type);
    if (action.version) out += fmt::format(" v{}", *action.version);
    if (action.input_version) out += fmt::format(" i{}", *action.input_version);
    out += spell_fields(batch, action.fields);
    for (const LinkList& link : action.links.in(batch.links)) {
      out += fmt::format(" {}->", link.name);
      for (const Target& target : link.targets.in(batch.targets)) {
        out += fmt::format("({}{}/{}{})", target.create_missing ? "+" : "", target.space, target.to,
                           spell_fields(batch, target.fields));
      }
    }
    out += '\n';
  }
  return out;
}

TEST(Bodies, ReadsEveryVerbAndOwnsItsText) {
  const auto write = parse_write(R"({"key": "k1", "wait": "durable", "timeout": 2.5, "actions": [
    {"do": "create", "node": "a", "type": "t", "fields": {"x": 1.10, "j": {"k": [1]}},
     "links": {"up": "p", "on": ["q", {"to": "r", "space": "s", "fields": {"gap": 2}}]}},
    {"do": "update", "node": "b", "version": 7, "fields": {"x": null}, "links": {"up": null}},
    {"do": "put", "node": "c", "type": "t", "links": {"up": {"to": "p", "missing": "create"}}},
    {"do": "link", "node": "d", "link": "on", "to": ["q", "r"], "fields": {"gap": 3},
     "missing": "create"},
    {"do": "unlink", "node": "d", "link": "on", "to": "q", "space": "s", "input_version": 4},
    {"do": "delete", "node": "e", "version": "*"},
    {"do": "approve", "node": "f", "payload": {"by": "me"}}]})");
  ASSERT_TRUE(write.ok()) << write.error().message;
  EXPECT_FALSE(parse_write('"' + std::string(2000, '!') + '"').ok());  // reuses the parser
  EXPECT_EQ(write->key, "k1");
  EXPECT_FALSE(write->wait_until_settled);
  EXPECT_EQ(write->timeout, std::chrono::milliseconds(2500));
  EXPECT_EQ(spell_batch(write->batch),
            "create a:t x=1.10 j={\"k\":[1]} up->(/p) on->(/q)(s/r gap=2)\n"
            "update b: v7 x= up->\n"
            "put c:t up->(+/p)\n"
            "link d: on->(+/q gap=3)(+/r gap=3)\n"
            "unlink d: i4 on->(s/q)\n"
            "delete e:\n"
            "do approve f: by=me\n");
}

TEST(Bodies, ReadsHoldsAndNamedVersions) {
  const auto write = parse_write(R"({"actions": [
    {"do": "update", "node": "a", "version": "7", "new_version": "next", "hold": "h"}]})");
  const Action& action = write->batch.actions.at(0);
  EXPECT_EQ(std::tie(action.version_name, action.new_version, action.hold, action.version),
            std::tuple("7", "next", "h", std::nullopt));
  EXPECT_TRUE(write->wait_until_settled);
}

TEST(Bodies, MissingOnTheBatchReachesEveryTarget) {
  const auto write = parse_write(
      R"({"actions": [{"do": "link", "node": "a", "link": "l", "to": "b"}], "missing": "create"})");
  EXPECT_EQ(spell_batch(write->batch), "link a: l->(+/b)\n");
}

void expect_malformed(const std::string& body, const std::string& message) {
  const auto write = parse_write(body);
  ASSERT_FALSE(write.ok()) << body;
  EXPECT_EQ(write.error().kind, ErrorKind::kMalformed) << body;
  EXPECT_THAT(write.error().message, HasSubstr(message));
}

TEST(Bodies, NamesThePlaceOfAMistakeInTheBatch) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "the body is empty"},
      {"{", "not valid JSON at offset 1"},
      {"[]", "the body: expected an object, not a list"},
      {"{}", R"(the body: "actions" is missing)"},
      {R"({"action": []})", "action: unknown key; did you mean 'actions'?"},
      {R"({"actions": [], "actions": []})", "actions: this key is given twice"},
      {R"({"actions": {}})", "actions: expected a list, not an object"},
      {R"({"actions": [], "wait": "never"})", "wait: expected"},
      {R"({"actions": [], "timeout": "5"})", "timeout: expected seconds"},
      {R"({"actions": [], "timeout": -1})", "timeout: expected seconds"},
      {R"({"actions": [], "timeout": 3601})", "at most 3600"},
      {R"({"actions": [], "missing": true})", R"(missing: expected "create", not true)"},
      {R"({"actions": [], "key": ""})", "key: this cannot be empty"},
      {R"({"actions": [], "\u001b": 1})", R"('\x1b': unknown key)"},
  };
  for (const auto& [body, message] : cases) expect_malformed(body, message);
}

TEST(Bodies, NamesThePlaceOfAMistakeInAnAction) {
  const std::string put = R"("do": "put", "node": "a", "type": "t", )";
  const std::string link = R"("do": "link", "node": "a", "link": "l")";
  std::string wide;
  for (int i = 0; i < 40; ++i) wide += fmt::format(R"("f{}": 1, )", i);
  const std::pair<std::string, std::string> cases[] = {
      {R"("node": "a")", R"(: "do" is missing)"},
      {R"("do": "go")", R"(: "node" is missing)"},
      {R"("do": "go", "node": 5)", ".node: expected text, not the number '5'"},
      {R"("do": "go", "node": "..")", ".node: '..' cannot be an id"},
      {R"("do": "create", "node": "a")", R"(: "type" is missing)"},
      {R"("do": "update", "node": "a")", R"(: update needs "version")"},
      {R"("do": "delete", "node": "a", "version": null)", R"(: delete needs "version")"},
      {R"("do": "craete", "node": "a", "fields": {})",
       ".fields: 'craete' is read as a declared action, which takes a payload; did you mean "
       "'create'?"},
      {put + R"("feilds": {})", ".feilds: unknown key; did you mean 'fields'?"},
      {put + R"("to": "b")", ".to: this key does not go with 'put'"},
      {put + R"("hold": 5)", ".hold: expected text"},
      {put + R"("new_version": "*")", R"(.new_version: "*" stands for any)"},
      {put + R"("version": "")", ".version: this cannot be empty"},
      {put + R"("input_version": "7")", ".input_version: expected a whole number"},
      {put + R"("version": 1.5)", ".version: expected a whole number"},
      {put + R"("fields": [])", ".fields: expected an object"},
      {put + R"("fields": {"x": 1, "x": 2})", ".fields.x: this key is given twice"},
      {put + R"("fields": {)" + wide + R"("f7": 2})", ".fields.f7: this key is given twice"},
      {put + R"("links": {"l": ["b", null]})", ".links.l[1]: expected an id"},
      {put + R"("links": {"l": {"fields": {}}})", R"(.links.l: "to" is missing)"},
      {link, R"(: "to" is missing)"},
      {link + R"(, "fields": {"x": 1}, "to": {"to": "b", "fields": {}})", ".to.fields: give"},
  };
  for (const auto& [action, message] : cases) {
    expect_malformed(R"({"actions": [{"do": "go", "node": "a"}, {)" + action + "}]}",
                     "actions[1]" + message);
  }
}

std::string list_of(size_t count, std::string_view item) {
  std::string list = "[";
  for (size_t i = 0; i < count; ++i) list.append(item).append(i + 1 < count ? "," : "]");
  return list;
}

TEST(Bodies, RefusesWhatIsPastALimit) {
  const auto keyed = [](size_t size) {
    return parse_write(R"({"actions": [], "key": ")" + std::string(size, 'k') + "\"}");
  };
  EXPECT_TRUE(keyed(kMaxKeyBytes).ok());
  EXPECT_EQ(keyed(kMaxKeyBytes + 1).error().kind, ErrorKind::kTooLarge);
  EXPECT_EQ(parse_write(R"({"actions":)" + list_of(kMaxBatchActions + 1, "0") + "}").error().kind,
            ErrorKind::kTooLarge);
  const auto lookup = [](size_t count) {
    return parse_lookup(R"({"ids":)" + list_of(count, R"("a")") + "}");
  };
  EXPECT_EQ(lookup(kMaxPage)->ids.size(), kMaxPage);
  EXPECT_EQ(lookup(kMaxPage + 1).error().kind, ErrorKind::kTooLarge);
}

}  // namespace
}  // namespace freshet
