#include "gateway/http/render.h"

#include <gtest/gtest.h>

#include "gateway/http/weight.h"

namespace freshet {
namespace {

// A type with the link `on`, and the unnamed far end of that link.
ModelPtr sample_model() {
  Model model;
  model.types.push_back(
      {"task", {{"x"}, {"y"}}, {{.name = "on", .opposite = 1, .own = true}, {.many = true}}});
  model.relations.push_back({.fields = {{"gap"}}});
  return std::make_shared<Model>(model);
}

Value whole(int64_t number) { return {Kind::kInteger, Datum::of_integer(number)}; }
Value failed() { return {Kind::kNumber, Datum::of_state(State::kDivisionByZero)}; }

template <typename... Arguments>
std::string rendered(const Arguments&... arguments) {
  std::string out;
  JsonWriter json(out);
  render(json, arguments...);
  return out;
}

TEST(Render, ANodeWithAnErrorAndACutList) {
  const LinkView cut{0, 5, true, {{"b", 3, true, {whole(2)}}}};
  const LinkView unnamed{1, 5, true, {{"c", 3, true, {whole(2)}}}};
  const NodeView node{"a\"", 0, 9, 8, true, {whole(1), failed()}, {{1, "why"}}, {cut, unnamed}};
  const std::string list = R"([{"to":"b","space":"s","seen":3,"stale":true,"fields":{"gap":2}}])";
  EXPECT_EQ(rendered(NodeAnswer{sample_model(), node}, "s"),
            R"({"id":"a\"","type":"task","version":9,"input_version":8,"fields":{"x":1,"y":null},)"
            R"("errors":{"y":"why"},"flags":["blocked"],"links":{"on":)" +
                list + R"(},"more":{"on":{"count":5,"after":"b"}}})");
  EXPECT_EQ(rendered(LinkAnswer{sample_model(), 0, cut}, "s"),
            R"({"links":)" + list + R"(,"count":5,"next":"b"})");
}

TEST(Render, TheLastPageHasANullCursor) {
  EXPECT_EQ(rendered(ListAnswer{.position = 4}, "s"), R"({"nodes":[],"next":null,"position":4})");
  EXPECT_EQ(rendered(LinkAnswer{sample_model()}, "s"), R"({"links":[],"count":0,"next":null})");
}

TEST(Render, WhyLeavesOutEmptyMembers) {
  const WhyAnswer why{{{0, "a", "x"}, {1, "b", "y", "on", true, failed(), "1/0", true, true, 2}}};
  EXPECT_EQ(rendered(why),
            R"({"steps":[{"depth":0,"id":"a","field":"x","value":null},)"
            R"({"depth":1,"id":"b","field":"y","link":"on","of_link":true,"value":null,)"
            R"("error":"division by zero","formula":"1/0","blocked":true,"repeated":true,)"
            R"("omitted":2}]})");
}

TEST(Render, ABlockedWriteNamesItsLoop) {
  const LoopView loop{"s", {{"a", "x"}, {"b", "y"}}, Time(std::chrono::seconds(61))};
  EXPECT_EQ(
      rendered(WriteAnswer{{"t1", TraceState::kBlocked, loop}, {{"a", 3}}}),
      R"({"trace":"t1","state":"blocked","loop":{"blocked":{"space":"s","id":"a","field":"x"})"
      R"(,"cycle":[{"space":"s","id":"a","field":"x"},{"space":"s","id":"b","field":"y"}],)"
      R"("retry_at":"1970-01-01T00:01:01Z"},"versions":{"a":3}})");
}

TEST(Render, WhatLiesInAnotherSpaceSaysSo) {
  const LinkView far{0, 1, false, {{.id = "b", .space = "far"}}};
  std::string event;
  append_event(event, {1, "t", StaleEvent{"a", "on", "b", true, "far"}}, "s");
  for (const std::string& text :
       {event, rendered(LinkAnswer{sample_model(), 0, far}, "s"),
        rendered(WhyAnswer{{{.id = "b", .space = "far"}}}),
        rendered(std::vector<LoopView>{{"s", {{"a", "x"}, {"b", "y", "far"}}}})}) {
    EXPECT_NE(text.find(R"("space":"far")"), std::string::npos) << text;
  }
}

TEST(Render, UnsettledTracesHoldsAndFlags) {
  EXPECT_EQ(rendered(TraceView{"t", TraceState::kPending}), R"({"trace":"t","state":"pending"})");
  EXPECT_EQ(rendered(TraceView{"t", TraceState::kFailed, {}, "why"}),
            R"({"trace":"t","state":"failed","error":"why"})");
  EXPECT_EQ(rendered(HoldAnswer{"h", Time(std::chrono::seconds(1))}),
            R"({"hold":"h","expires_at":"1970-01-01T00:00:01Z"})");
  const std::string node = rendered(NodeAnswer{sample_model(), {.hot = true, .held = true}}, "s");
  EXPECT_NE(node.find(R"("flags":["hot","held"])"), std::string::npos);
}

TEST(Render, SpacesAndLookups) {
  EXPECT_EQ(rendered(std::vector<SpaceView>{{"s", {{"a", 2}, {"b", 3}}}}),
            R"({"spaces":[{"name":"s","nodes":5,"types":{"a":2,"b":3}}]})");
  EXPECT_EQ(rendered(LookupAnswer{sample_model(), {0, std::nullopt}}),
            R"({"types":["task",null]})");
}

TEST(Render, AnEventsDataStaysOnOneLine) {
  const ChangeEvent change{"a\n\nid: 1", "task", 7, true, false, {{"y", failed()}}, {"on"}};
  std::string out;
  append_event(out, {7, "t1", change}, "s");
  append_event(out, {8, "t1", StaleEvent{"a", "on", "b", true}}, "s");
  EXPECT_EQ(
      out,
      "id: 7\nevent: change\n"
      R"(data: {"position":7,"id":"a\n\nid: 1","type":"task","version":7,"changed":{"y":null})"
      R"(,"errors":{"y":"division by zero"},"links":["on"],"created":true,"deleted":false,)"
      R"("trace":"t1"})"
      "\n\nid: 8\nevent: stale\n"
      R"(data: {"position":8,"id":"a","link":"on","to":"b","stale":true,"space":"s","trace":"t1"})"
      "\n\n");
}

TEST(Weight, ManyNodesOrOneLongTextAreHeavy) {
  EXPECT_LE(weight_of(ListAnswer{.nodes = std::vector<NodeView>(10)}), Caller::kLightBytes);
  EXPECT_GT(weight_of(ListAnswer{.nodes = std::vector<NodeView>(5000)}), Caller::kLightBytes);
  const Value text(Kind::kText, Datum::of_text(std::string(kMaxTextBytes, 'x')));
  EXPECT_GT(weight_of(NodeAnswer{.node = {.fields = {text}}}), Caller::kLightBytes);
}

}  // namespace
}  // namespace freshet
