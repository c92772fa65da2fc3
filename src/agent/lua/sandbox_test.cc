#include "agent/lua/testing/script_fixture.h"

namespace freshet {
namespace {

using testing::HasSubstr;
using Sandbox = ScriptFixture;

TEST_F(Sandbox, HasNoWayOut) {
  EXPECT_EQ(shown("return io, os, debug, package, require, dofile, loadfile, print, warn, "
                  "collectgarbage, coroutine, string.dump, ('').dump"),
            "nil nil nil nil nil nil nil nil nil nil nil nil nil");
  EXPECT_EQ(shown("x = 4 return load('return x, io')()"), "4 nil");
  EXPECT_EQ(shown("return load('return x', 'n', 't', {x = 5})()"), "5");
  EXPECT_THAT(shown("return load('\\27Lua', 'n', 'b')"), HasSubstr("nil attempt to load a binary"));
  EXPECT_EQ(
      shown(
          "return getmetatable(''), getmetatable(_G), getmetatable(math), "
          "getmetatable(ops), getmetatable(node), getmetatable(array()), getmetatable(decimal(1))"),
      "nil false false false nil nil nil");
}

TEST_F(Sandbox, KeepsNothingFromRunToRun) {
  const ScriptJob job = job_with_script(R"(
    local calls = 0
    function on_event(node, neighbours, ops)
      calls = calls + 1
      local clean = calls == 1 and not (seen or raw or loaded or math.seen or ("").seen or
        rawget(ops, "seen") or node.fields.extra.seen or pcall(math.random)) and
        ("a"):upper() == "A" and math.pi > 3 and ops.checkpoint() == "#1"
      seen, math.seen, string.seen, ops.seen, node.fields.extra.seen = 1, 1, 1, 1, 1
      string.upper, math.pi = string.lower, 0
      rawset(_G, "raw", 1)
      load("loaded = 1")()
      math.randomseed(1)
      pairs, _ENV = nil, nil
      return {flag = clean}
    end)");
  for (int round = 0; round < 3; ++round) EXPECT_EQ(summary_of(runner_.run(job)), "flag=true");
  EXPECT_EQ(shown("return seen, math.pi > 3, pairs ~= nil, on_action"), "nil true true nil");
}

TEST_F(Sandbox, OrdersKeys) {
  const std::string table =
      "local t, s = {b = 1, a = 1, [true] = 1, [10] = 1, [2.5] = 1, [-1] = 1, "
      "ab = 1, [false] = 1, [math.maxinteger] = 1}, '' ";
  for (const char* loop : {"pairs(t)", "next, t"}) {
    EXPECT_EQ(
        shown(fmt::format("{} for k in {} do s = s .. tostring(k) .. ',' t[k], t.ab = nil end "
                          "return s, next(t)",
                          table, loop)),
        "-1,2.5,10,9223372036854775807,a,b,false,true, nil");
  }
  EXPECT_EQ(shown("local t, s = {a = 1, b = 1}, '' for x in next, t do for y in next, t do "
                  "s = s .. x .. y end end return s"),
            "aaabbabb");
  EXPECT_EQ(shown("local t, sum = {}, 0 for i = 1, 20000 do t['k' .. i] = 1 end "
                  "for _, v in next, t do sum = sum + v end return sum"),
            "20000");
  EXPECT_THAT(shown("pairs({[{}] = 1})"), HasSubstr("have no order"));
}

TEST_F(Sandbox, ShowsNoAddressOrChance) {
  EXPECT_EQ(shown("return {}, type, node, null, ('%s %5s %d%%p'):format({}, null, 1)"),
            "table function table null table  null 1%p");
  EXPECT_THAT(shown("return ('%-5p'):format('a')"), HasSubstr("%p is not allowed"));
  EXPECT_THAT(shown("return math.random()"), HasSubstr("call math.randomseed"));
  EXPECT_THAT(shown("math.randomseed()"), HasSubstr("number expected"));
  const std::string seeded = "math.randomseed(7) return math.random(1 << 40)";
  EXPECT_THAT(shown(seeded), testing::MatchesRegex("[0-9]+"));
  EXPECT_EQ(shown(seeded), shown(seeded));
}

TEST_F(Sandbox, SortsStably) {
  EXPECT_EQ(shown("local t = {} for i = 1, 1000 do t[i] = i end "
                  "table.sort(t, function(a, b) return a % 3 < b % 3 end) "
                  "for i = 2, 1000 do assert(t[i - 1] % 3 < t[i] % 3 or t[i - 1] < t[i]) end "
                  "return t[1], t[1000]"),
            "3 998");
  EXPECT_EQ(shown("local t = {3, 1, 2} table.sort(t, function() return true end) return #t"), "3");
}

TEST_F(Sandbox, HidesTheCollector) {
  EXPECT_THAT(shown("setmetatable({}, {__gc = function() while true do end end})"),
              HasSubstr("__gc is not allowed"));
  EXPECT_THAT(shown("setmetatable({}, {__mode = 'v'})"), HasSubstr("__mode is not allowed"));
  EXPECT_EQ(shown("local m = {} local t = setmetatable({{}}, m) m.__mode = 'v' "
                  "for i = 1, 100000 do local _ = {} end return t[1]"),
            "table");
}

TEST_F(Sandbox, RefusesChainsOfCalls) {
  EXPECT_THAT(shown("local t = {} setmetatable(t, {__call = t})()"),
              HasSubstr("must be a function"));
  EXPECT_THAT(shown("local m = {} local t = setmetatable({}, m) m.__call = t t()"),
              HasSubstr("attempt to call"));
}

TEST_F(Sandbox, BoundsTheStack) {
  EXPECT_THAT(shown("local function f() return 1 + f() end f()"),
              HasSubstr("line 2: stack overflow"));
  EXPECT_THAT(shown("local function f() return (('a'):gsub('a', f)) end f()"),
              HasSubstr("stack overflow"));
  EXPECT_THAT(shown("local function f() table.sort({1, 2}, f) end f()"),
              HasSubstr("stack overflow"));
  EXPECT_THAT(shown("return load(('('):rep(100000))"), HasSubstr("overflow"));
  EXPECT_THAT(shown("return ('a'):rep(300):match(('a?'):rep(300))"), HasSubstr("too complex"));
  EXPECT_THAT(shown("table.unpack(setmetatable({}, {__len = function() return 1 << 40 end}))"),
              HasSubstr("too many"));
}

TEST_F(Sandbox, BoundsResults) {
  EXPECT_THAT(run("local t = {} t.t = t return {data = t}"),
              HasSubstr("data: a table holds itself"));
  EXPECT_THAT(run("local t = {} for i = 1, 50000 do t = {t} end "
                  "ops.action {name = 'a', node = 'b', payload = {t = t}}"),
              HasSubstr("32 deep"));
  EXPECT_THAT(run("local t = ('x'):rep(999) for i = 1, 30 do t = {t, t} end return {data = t}"),
              HasSubstr("data: as JSON it passes the limit"));
  ScriptJob job = event_job(
      "local p = {s = ('x'):rep(1 << 20)} "
      "while true do ops.action {name = 'a', node = 'b', payload = p} end");
  job.limits.time = std::chrono::seconds(20);
  EXPECT_THAT(summary_of(runner_.run(job)), HasSubstr("the fields and operations pass the limit"));

  job = job_with_script("function on_action() end");
  job.input.action = "go";
  job.input.payload = R"({"a":)" + std::string(5000, '[') + std::string(5000, ']') + "}";
  EXPECT_THAT(summary_of(runner_.run(job)), HasSubstr("64"));
}

TEST_F(Sandbox, RepeatsNothingAtOnce) {
  EXPECT_EQ(shown("return #(''):rep(math.maxinteger), #(''):rep(math.maxinteger, '')"), "0 0");
}

TEST_F(Sandbox, FindsPlainTextInLinearTime) {
  EXPECT_EQ(shown("return ('a'):rep(1 << 22):find(('a'):rep(1 << 21) .. 'b', 1, true)"), "nil");
}

// Each of these would run for hours.
class EndlessScript : public ScriptFixture, public testing::WithParamInterface<const char*> {};

TEST_P(EndlessScript, RunsOutOfTime) {
  ScriptJob job = event_job(
      std::string("local function spin() while true do end end "
                  "local liar = setmetatable({}, {__len = function() return 1 << 60 end}); ") +
      GetParam());
  job.limits.time = std::chrono::milliseconds(20);
  EXPECT_EQ(summary_of(runner_.run(job)),
            "risk script, line 2: it ran past its time limit of 0.02 s");
  EXPECT_EQ(run("return {whole = 1}"), "whole=1");
}

INSTANTIATE_TEST_SUITE_P(
    Sandbox, EndlessScript,
    testing::Values(
        "spin()", "local function f() return f() end f()", "while true do pcall(spin) end",
        "return pcall(spin)", "while true do xpcall(spin, spin) end", "xpcall(error, spin)",
        "local c <close> = setmetatable({}, {__close = spin}) spin()",
        "local c <close> = setmetatable({}, {__close = function() spin() end}) error('x')",
        "load('while true do end')()",
        "local s = ('goto a '):rep(3000) .. '::a::' while true do load(s) end",
        "tostring(setmetatable({}, {__tostring = spin}))",
        "('a'):rep(200):find(('a*'):rep(20) .. 'b')", "('a'):rep(200):match(('a-'):rep(20) .. 'b')",
        "('a'):rep(200):gsub(('a?'):rep(90) .. 'b', '')",
        "for _ in ('a'):rep(200):gmatch(('(.*)'):rep(20) .. 'b') do end",
        "('('):rep(1 << 21):find('%b()')",
        "('a'):rep(1 << 20):find('[' .. ('b'):rep(1 << 20) .. ']')",
        "('a'):rep(1 << 20):gsub('', ('%0'):rep(1 << 19))", "table.move({}, 1, 1 << 60, 2)",
        "table.insert(liar, 1, 0)", "table.remove(liar, 1)",
        "table.concat(setmetatable({}, {__index = table.concat}), '', 1, 1 << 60)",
        "local t, s = {}, ('\\0'):rep(1 << 18) for i = 1, 99999 do t[i] = s end table.sort(t)",
        "local s = ('\\0'):rep(1 << 22) while s <= s do end"));

class GreedyScript : public ScriptFixture, public testing::WithParamInterface<const char*> {};

TEST_P(GreedyScript, RunsOutOfMemory) {
  ScriptJob job = event_job(GetParam());
  job.limits = {.time = std::chrono::seconds(20), .memory_bytes = 1 << 20};
  EXPECT_THAT(summary_of(runner_.run(job)),
              testing::EndsWith(": it needs more than its memory limit of 1048576 bytes"));
  EXPECT_EQ(run("return {whole = 1}"), "whole=1");
}

INSTANTIATE_TEST_SUITE_P(
    Sandbox, GreedyScript,
    testing::Values(
        "local t = {} while true do t[#t + 1] = {} end",
        "local s = 'x' while true do s = s .. s end",
        "local s = 'x' while true do pcall(function() s = s .. s .. s .. s .. s .. s end) end",
        "return pcall(string.pack, 'c1000000000', '')", "pcall(string.rep, 'x', math.maxinteger)",
        "pcall(table.unpack, {}, 1, 900000)",
        "table.concat(setmetatable({}, {__index = type}), '', 1, 1 << 60)",
        "table.sort(setmetatable({}, {__len = function() return 1 << 30 end}))",
        "local s = (' '):rep(1 << 19) .. 1 math.max(s, s, s)",
        "local s = (' '):rep(1 << 19) .. 1 string.char(s, s, s)",
        "local s = (' '):rep(1 << 19) .. 1 string.format('%d%d%d', s, s, s)"));

TEST_F(Sandbox, DoesNotCountGarbage) {
  ScriptJob job = event_job(
      "local kept = ('x'):rep(700000) "
      "for i = 1, 200 do local _ = ('y'):rep(100000) end return {whole = #kept}");
  job.limits.memory_bytes = 1 << 20;
  for (int round = 0; round < 3; ++round) EXPECT_EQ(summary_of(runner_.run(job)), "whole=700000");
}

}  // namespace
}  // namespace freshet
