#include <gmock/gmock.h>

#include "base/testing/outcome.h"
#include "graph/read.h"
#include "graph/testing/rig.h"

namespace freshet {
namespace {

using testing::ElementsAre;

class RequestTest : public testing::Test {
 protected:
  RequestTest() {
    rig_.apply({put_node("a", {{"effort", "3"}}),
                put_node("b", {{"effort", "1"}}, {{"parent", {{"a"}}}}),
                put_node("c", {{"effort", "3"}}, {{"parent", {{"a"}}}}),
                put_node("d"),
                {Verb::kPut, "bb", "team"}});
  }

  // The ids on each page, with "|" after each.
  std::string pages(ListQuery query) {
    std::string ids;
    do {
      const ListAnswer page = must(answer(rig_.graph(), query));
      for (const NodeView& node : page.nodes)
        ids += node.id + (&node == &page.nodes.back() ? "|" : " ");
      query.after = page.next;
    } while (!query.after.empty());
    return ids;
  }

  std::vector<std::string> why(const WhyQuery& query) {
    std::vector<std::string> lines;
    for (const WhyStep& step : must(answer(rig_.graph(), query)).steps) {
      lines.push_back(fmt::format("{}{}.{}={}{}{}", std::string(step.depth, ' '), step.id,
                                  step.field, describe(step.value), step.repeated ? " again" : "",
                                  std::string(step.omitted, '+')));
    }
    return lines;
  }

  Rig rig_{R"toml(
[types.n.fields]
effort = "integer"
status = { type = "choice", options = ["open", "done"], default = "open" }
approved = "integer"
[types.n.links]
parent = { to = "n", reverse = "children", fields = { share = { type = "integer", default = 1 } } }
team = { to = "team" }
[types.n.formulas]
total = "effort + sum(children.total * children.share)"
spread = "total - min(children.total)"
[types.n.actions.approve]
payload = { bonus = { type = "integer", default = 0 }, status = { type = "text", default = "done" } }
require = "status == 'open'"
set = { approved = "total + payload.bonus", status = "payload.status" }
[types.n.actions.grow]
set = { effort = "effort + 1" }
[types.team.fields]
name = "text"
)toml"};
};

TEST_F(RequestTest, ARefusalNamesTheActionAndTheCause) {
  struct Case {
    PlainAction action;
    ErrorKind kind;
    std::string message;
  };
  const auto approve = [](PlainFields payload) {
    return PlainAction{
        .verb = Verb::kDeclared, .node = "a", .fields = std::move(payload), .name = "approve"};
  };
  for (const Case& refused : std::vector<Case>{
           {{Verb::kCreate, "a", "n"}, ErrorKind::kConflict, "actions[1] on 'a': the id is taken"},
           {{Verb::kPut, "a", "team"}, ErrorKind::kConflict, "taken by a node of type n"},
           {{Verb::kPut, "z", "taem"}, ErrorKind::kUnfit, "did you mean 'team'"},
           {{Verb::kPut, "z"}, ErrorKind::kUnfit, "needs a type"},
           {{Verb::kPut, "..", "n"}, ErrorKind::kMalformed, "cannot be an id"},
           {{Verb::kUpdate, "z"}, ErrorKind::kUnknown, "no node 'z'"},
           {{.verb = Verb::kDelete, .node = "a", .version = 99}, ErrorKind::kConflict, "not 99"},
           {put_node("a", {{"efort", "1"}}), ErrorKind::kUnfit, "did you mean 'effort'"},
           {put_node("a", {{"parent", "\"b\""}}), ErrorKind::kUnfit, "that is a link"},
           {put_node("a", {{"total", "1"}}), ErrorKind::kUnfit, "computed by a formula"},
           {put_node("a", {{"effort", "1.5"}}), ErrorKind::kUnfit, "field effort: "},
           {put_node("d", {}, {{"parent", {{"a"}, {"b"}}}}), ErrorKind::kUnfit, "holds one target"},
           {put_node("d", {}, {{"parent", {{"a", {{"shar", "1"}}}}}}), ErrorKind::kUnfit,
            "did you mean 'share'"},
           {link_nodes("d", "parent", "bb"), ErrorKind::kUnfit, "'bb' is of type team"},
           {link_nodes("d", "parent", "nobody"), ErrorKind::kUnknown, "links to 'nobody'"},
           {{.verb = Verb::kDeclared, .node = "a", .name = "updat"},
            ErrorKind::kUnfit,
            "did you mean 'update'"},
           {approve({{"bonsu", "1"}}), ErrorKind::kUnfit, "did you mean 'bonus'"},
           {approve({{"status", "\"dome\""}}), ErrorKind::kUnfit, "did you mean 'done'"},
           {approve({{"bonus", "9223372036854775807"}}), ErrorKind::kUnfit, "is in error"},
       }) {
    EXPECT_TRUE(fails_with(rig_.try_apply({put_node("b", {{"effort", "100"}}), refused.action}),
                           refused.kind, refused.message));
    EXPECT_EQ(rig_.value("a", "total"), "7");
    EXPECT_EQ(rig_.graph().store().node_count(), 5);
  }
}

TEST_F(RequestTest, ADeclaredActionSeesTheEditsBeforeIt) {
  const PlainAction approve{
      .verb = Verb::kDeclared, .node = "a", .fields = {{"bonus", "10"}}, .name = "approve"};
  rig_.apply({put_node("b", {{"effort", "2"}}), approve, put_node("b", {{"effort", "5"}})});
  EXPECT_EQ(rig_.value("a", "approved"), "18");
  EXPECT_TRUE(
      fails_with(rig_.try_apply({approve}), ErrorKind::kUnfit, "requires status == 'open'"));
}

TEST_F(RequestTest, DeclaredActionsThatReadNoFormulaShareOneWave) {
  rig_.apply(PlainBatch(100, {.verb = Verb::kDeclared, .node = "b", .name = "grow"}));
  EXPECT_EQ(rig_.value("a", "total"), "107");
  EXPECT_EQ(rig_.evaluations(), 4);
}

TEST_F(RequestTest, ACursorStaysShortHoweverLongTheText) {
  const std::string long_text = '"' + std::string(20'000, 'x');
  rig_.apply({{Verb::kPut, "bb", "team", {{"name", long_text + "b\""}}},
              {Verb::kPut, "cc", "team", {{"name", long_text + "a\""}}}});
  const ListQuery query{.type = "team", .order = "name", .limit = 1};
  EXPECT_LT(must(answer(rig_.graph(), query)).next.size(), 1000);
  EXPECT_EQ(pages(query), "bb|cc|");
}

TEST_F(RequestTest, TheInputVersionMovesOnlyWithEnteredFieldsAndOwnLinks) {
  const NodeView before = rig_.node("a");
  rig_.apply({link_nodes("a", "children", "d"), put_node("b", {{"effort", "9"}})});
  EXPECT_GT(rig_.node("a").version, before.version);
  EXPECT_EQ(rig_.node("a").input_version, before.input_version);
  EXPECT_GT(rig_.node("d").input_version, before.version);
}

TEST_F(RequestTest, ListingsPageByIdOrByAField) {
  EXPECT_EQ(pages({.limit = 2}), "a b|bb c|d|");
  EXPECT_EQ(pages({.type = "n", .limit = 2}), "a b|c d|");
  EXPECT_EQ(pages({.type = "n", .where = "parent.total > 2 * total", .limit = 1}), "b|c|");
  EXPECT_EQ(pages({.type = "n", .order = "effort", .limit = 2}), "b a|c d|");
  EXPECT_EQ(pages({.type = "n", .order = "-effort", .limit = 1}), "a|c|b|d|");
  EXPECT_EQ(pages({.type = "n", .order = "-id", .limit = 3}), "d c b|a|");
}

TEST_F(RequestTest, ACursorOutlastsItsNode) {
  const std::string after = must(answer(rig_.graph(), ListQuery{.limit = 2})).next;
  rig_.apply({delete_node("b"), delete_node("c")});
  rig_.apply({put_node("aa"), put_node("e")});
  EXPECT_EQ(pages({.after = after}), "bb d e|");
}

TEST_F(RequestTest, ABadListingIsRefused) {
  const std::string by_id = must(answer(rig_.graph(), ListQuery{.limit = 1})).next;
  const auto list = [&](const ListQuery& query) { return answer(rig_.graph(), query); };
  EXPECT_TRUE(fails_with(list({.where = "true"}), ErrorKind::kMalformed, "need a type"));
  EXPECT_TRUE(
      fails_with(list({.type = "n", .where = "total"}), ErrorKind::kUnfit, "not true or false"));
  EXPECT_TRUE(
      fails_with(list({.type = "n", .order = "-totl"}), ErrorKind::kUnfit, "did you mean 'total'"));
  EXPECT_TRUE(fails_with(list({.after = "a"}), ErrorKind::kMalformed, "not a cursor"));
  EXPECT_TRUE(fails_with(list({.type = "n", .order = "total", .after = by_id}),
                         ErrorKind::kMalformed, "another order"));
}

TEST_F(RequestTest, WhyShowsEachInputOnceAndCountsWhatItLeavesOut) {
  EXPECT_THAT(why({"a", "spread", 3, 1}),
              ElementsAre("a.spread=6+", " a.total=7++", "  a.effort=3", "  b.total=1",
                          "   b.effort=1", "  b.share=1", " b.total=1 again"));
  EXPECT_THAT(why({"a", "total", 0}), ElementsAre("a.total=7+++++"));
}

}  // namespace
}  // namespace freshet
