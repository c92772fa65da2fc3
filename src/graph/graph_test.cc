#include <gmock/gmock.h>

#include "base/testing/outcome.h"
#include "graph/losses.h"
#include "graph/testing/rig.h"

namespace freshet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string model_with(const std::string& formulas, const std::string& own = "'number'") {
  return "[types.n.fields]\nown = " + own + "\nk = 'number'\n[types.n.links]\n" +
         "parent = { to = 'n', reverse = 'children' }\nfrom = { to = 'n', many = true, reverse = "
         "'readers' }\n" +
         "[types.n.formulas]\n" + formulas;
}

std::string numbered(int number) { return "n" + std::to_string(number); }

PlainAction reading(const std::string& id, const std::string& own,
                    const std::vector<std::string>& inputs) {
  std::vector<PlainTarget> targets;
  targets.reserve(inputs.size());
  for (const std::string& input : inputs) targets.push_back({input});
  return put_node(id, {{"own", own}}, {{"from", targets}});
}

std::vector<std::string> named_loop(Rig& rig, size_t loop = 0) {
  std::vector<std::string> names;
  const Store& store = rig.graph().store();
  for (const CellRef cell : rig.changes().began.at(loop).cycle) {
    names.push_back(store.info(cell.node()).id + "." + store.field(cell).name);
  }
  return names;
}

TEST(Order, AChainBuiltFromEitherEndCostsLittleForEachLink) {
  for (const bool backwards : {false, true}) {
    Rig rig(model_with("early = 'max(from.late)'\nlate = 'coalesce(early, own)'"));
    rig.apply({put_node(numbered(0))});
    for (int i = 1; i < 3000; ++i) {
      rig.apply(
          {put_node(numbered(i), {}, {{backwards ? "readers" : "from", {{numbered(i - 1)}}}})});
    }
    EXPECT_LT(rig.graph().ordering_work(), 3000 * 40);
    rig.graph().check_invariants();
  }
}

TEST(Order, MovingASubtreeDoesNotCostTheWholeGraph) {
  Rig rig(model_with("total = 'own + sum(children.total)'\nlimit = 'min(k, parent.limit)'"));
  PlainBatch tree{put_node(numbered(0), {{"own", "1"}})};
  for (int i = 1; i < 11'111; ++i)
    tree.push_back(put_node(numbered(i), {{"own", "1"}}, {{"parent", {{numbered((i - 1) / 10)}}}}));
  rig.apply(tree);
  const size_t work = rig.graph().ordering_work();
  rig.apply({link_nodes("n200", "parent", "n11000")});
  EXPECT_LT(rig.graph().ordering_work() - work, 500);
  EXPECT_LT(rig.evaluations(), 12);
  EXPECT_EQ(rig.value("n11000", "total"), "12");
  rig.graph().check_invariants();
}

TEST(Order, ManyLinksAtOnceCostAboutOneRanking) {
  Rig rig(model_with("v = 'own + sum(from.v)'"));
  constexpr int kNodes = 20'000;
  PlainBatch nodes;
  PlainBatch links;
  for (int i = 0; i < kNodes; ++i) {
    nodes.push_back(put_node(numbered(i), {{"own", "1"}}));
    const int scattered = i * 7919 % kNodes;
    if (scattered != 0)
      links.push_back(link_nodes(numbered(scattered), "from", numbered(scattered - 1)));
  }
  rig.apply(nodes);
  rig.apply(links);
  EXPECT_LT(rig.graph().ordering_work(), 10 * kNodes);
  EXPECT_EQ(rig.value(numbered(kNodes - 1), "v"), std::to_string(kNodes));
}

TEST(Wave, AFieldWakesOnlyItsOwnReaders) {
  Rig rig(model_with("total = 'own + sum(children.total)'\nlimit = 'min(k, parent.limit)'"));
  PlainBatch family{put_node("top", {{"own", "0"}})};
  for (int i = 0; i < 100; ++i)
    family.push_back(put_node(numbered(i), {{"own", "1"}}, {{"parent", {{"top"}}}}));
  rig.apply(family);
  rig.apply({put_node("n5", {{"own", "2"}})});
  EXPECT_EQ(rig.evaluations(), 2);
  rig.apply({put_node("n5", {{"own", "3"}}), put_node("n5", {{"own", "2"}})});
  EXPECT_TRUE(rig.changes().nodes.empty()) << "a change that is taken back moves no version";
}

TEST(Wave, AnErrorNamesItsSourceAndSparesAnUntakenBranch) {
  Rig rig(model_with("q = '1 / own'\nsafe = 'if(own == 0, 0, q)'\ntotal = 'sum(from.q)'"));
  rig.apply({reading("a", "0", {}), reading("b", "1", {"a"})});
  EXPECT_EQ(rig.value("a", "safe"), "0");
  EXPECT_EQ(rig.node("a").errors.at(0).message, "division by zero");
  EXPECT_EQ(rig.node("b").errors.at(0).message, "division by zero (from a.q)");
}

TEST(Cycle, AValueCrossesALongRingOrTwoWayChainInAFewPasses) {
  constexpr int kLength = 3000;
  for (const std::string formula :
       {"max(own, max(from.v))", "max(own, max(from.v), max(readers.v))"}) {
    for (const int slope : {1, -1}) {
      Rig rig(model_with("v = '" + formula + "'"));
      PlainBatch nodes;
      for (int i = 0; i < kLength; ++i) {
        const bool open_end = i == kLength - 1 && formula.ends_with("readers.v))");
        nodes.push_back(reading(numbered(kLength + i), std::to_string(slope * i),
                                {numbered(kLength + (i + 1) % kLength)}));
        if (open_end) nodes.back().links.clear();
      }
      rig.apply(nodes);
      EXPECT_EQ(rig.value(numbered(kLength + 7), "v"),
                std::to_string(std::max(slope * (kLength - 1), 0)));
      EXPECT_LT(rig.evaluations(), 6 * kLength);
    }
  }
}

TEST(Cycle, OneThatOverflowsBeforeTheLimitIsALoopToo) {
  for (const std::string own : {"'number'", "'integer'", "'decimal'"}) {
    Rig rig(model_with("v = 'own + 1000 * sum(from.v)'", own));
    rig.apply({reading("a", "1", {"b"}), reading("b", "1", {"a"})});
    EXPECT_THAT(named_loop(rig), ElementsAre("a.v", "b.v")) << own;
  }
  Rig rig(model_with("v = 'max(own * own, max(from.v))'"));
  rig.apply({reading("a", "1e200", {"b"}), reading("b", "1", {"a"})});
  EXPECT_EQ(rig.value("b", "v"), describe(State::kOverflow))
      << "an overflow that only passes through";
}

TEST(Cycle, RoundingDoesNotKeepADecimalFromConverging) {
  for (const double factor : {0.6, 0.8, 0.95}) {
    Rig rig(model_with(fmt::format("v = {{ formula = '{} * (own - v)', start = 0 }}", factor),
                       "'decimal'"));
    for (int cents = 1; cents < 200; ++cents) {
      rig.apply({reading("a", fmt::format("{}e-2", cents), {})});
      ASSERT_TRUE(rig.changes().began.empty()) << factor << " " << cents;
      EXPECT_NEAR(std::stod(rig.value("a", "v")), factor * cents / 100 / (1 + factor), 1e-10);
    }
  }
}

TEST(Cycle, ALoopIsNamedWholeAndWithoutWhatHangsOffIt) {
  Rig rig(model_with("v = 'if(own == null, 0, own + coalesce(max(from.v), 0))'"));
  rig.apply({reading("a", "1", {"b", "c", "still"}), reading("b", "1", {"a"}),
             reading("c", "1", {"a"}), reading("still", "null", {"a"}),
             reading("hanger", "1", {"a"})});
  EXPECT_THAT(named_loop(rig), testing::UnorderedElementsAre("a.v", "b.v", "c.v"));
  EXPECT_EQ(rig.value("hanger", "v"), "1");
}

TEST(Cycle, ALoopAcrossFieldsIsNamedInTheOrderOfItsFlow) {
  Rig rig(model_with("cost = '1 + sum(from.rate)'\nrate = 'cost + own'"));
  rig.apply({reading("x", "1", {"y"}), reading("y", "1", {"x"})});
  EXPECT_THAT(named_loop(rig), ElementsAre("x.cost", "x.rate", "y.cost", "y.rate"));
}

TEST(Cycle, AValueMayConvergeToZero) {
  Rig rig(model_with("v = { formula = 'v * own', start = 1 }"));
  rig.apply({reading("a", "0.5", {})});
  EXPECT_TRUE(rig.changes().began.empty());
  EXPECT_LT(std::stod(rig.value("a", "v")), 1e-20);
}

TEST(Cycle, ABlockedOneShowsOldValuesAndWhatItHasSeen) {
  Rig rig(model_with("v = 'own + sum(from.v)'"));
  rig.apply({reading("in", "1", {}), reading("a", "1", {"in", "b"}), reading("b", "1", {})});
  const Version seen = rig.node("in").version;
  rig.apply({link_nodes("b", "from", "a")});
  rig.apply({put_node("in", {{"own", "2"}})});
  rig.apply({put_node("in", {{"own", "3"}})});
  EXPECT_EQ(rig.value("a", "v"), "3");
  const auto link_to_input = [&] { return rig.node("a").links[1].neighbours.at(1); };
  EXPECT_TRUE(link_to_input().stale);
  EXPECT_EQ(link_to_input().seen, seen);

  rig.apply({delete_node("b")});
  EXPECT_EQ(rig.value("a", "v"), "4");
  EXPECT_EQ(rig.node("a").links[1].neighbours.at(0).seen, rig.node("in").version);
  EXPECT_TRUE(rig.graph().stale_links().empty());
}

TEST(Switch, OnlyChangedFormulasAreComputedAgain) {
  Rig rig(model_with("a = 'own + 1'\nb = 'own + 2'\nc = 'b * 2'"));
  rig.apply({reading("x", "1", {})});
  ASSERT_TRUE(rig.switch_model(
      must(load_model(model_with("c = 'b * 2'\nb = 'own + 3'\na = '(own+1)'"))), false));
  EXPECT_EQ(rig.evaluations(), 2);
  EXPECT_EQ(rig.value("x", "c"), "8");
}

TEST(Switch, ALossIsNamedWithAnExample) {
  Rig rig(model_with(""));
  rig.apply({reading("whole", "2", {}), reading("half", "2.5", {"whole"})});
  const auto reasons = [&](const std::string& text) {
    return find_losses(rig.graph().store(), *must(load_model(text))).reasons;
  };
  EXPECT_THAT(reasons(model_with("", "'decimal'")), ElementsAre());
  EXPECT_THAT(reasons(model_with("", "'integer'")),
              ElementsAre("1 value of n.own that the new integer field cannot hold (at 'half')"));
  EXPECT_THAT(reasons("[types.n.formulas]\nown = '1'"),
              ElementsAre(HasSubstr("2 values of n.own, which is no longer entered"),
                          HasSubstr("1 link of n.from")));
  EXPECT_THAT(reasons(""), testing::Contains(HasSubstr("2 nodes of the type n")));
}

}  // namespace
}  // namespace freshet
