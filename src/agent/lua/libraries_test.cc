#include <lua.hpp>

#include "agent/lua/testing/script_fixture.h"

// The functions that the sandbox replaces must answer as Lua's own do.

namespace freshet {
namespace {

// `note` records a call's results, or that it failed.
constexpr std::string_view kRecorder = R"(
  math.randomseed(42)
  local notes = {}
  local function note(...)
    local all = table.pack(pcall(...))
    for i = 1, all.n do all[i] = tostring(all[i]) end
    notes[#notes + 1] = all[1] == "true" and table.concat(all, " ", 2, all.n) or "failed"
  end
  local function some(parts, most)
    local text = ""
    for _ = 1, math.random(0, most) do text = text .. parts[math.random(#parts)] end
    return text
  end
)";

class LikeLua : public ScriptFixture {
 protected:
  void compare(std::string_view calls) {
    const std::string body =
        fmt::format("{}{} local all = table.concat(notes, '\\n') ", kRecorder, calls);
    const std::unique_ptr<lua_State, decltype(&lua_close)> plain(luaL_newstate(), lua_close);
    luaL_openlibs(plain.get());
    ASSERT_FALSE(luaL_dostring(plain.get(), (body + "return all").c_str()))
        << lua_tostring(plain.get(), -1);
    const std::string theirs(lua_tostring(plain.get(), -1), lua_rawlen(plain.get(), -1));

    ScriptJob job = event_job(body + "return {note = all}");
    job.limits.time = std::chrono::seconds(60);
    const AgentResult result = runner_.run(job).result;
    ASSERT_EQ(result.error, "");
    const std::string& ours = result.fields.at(0).text;
    const size_t same = std::ranges::mismatch(ours, theirs).in1 - ours.begin();
    const size_t from = same - std::min<size_t>(same, 100);
    EXPECT_EQ(ours.substr(from, 200), theirs.substr(from, 200));
  }
};

TEST_F(LikeLua, Patterns) {
  compare(R"lua(
    local items = {"a", "b", "a", ".", "%a", "%d", "%S", "%p", "%%", "[ab]", "[^a]", "[a-c]", "[%d(]",
      "*", "+", "-", "?", "*", "(", ")", "(a)", "(.-)", "(%w+)", "()", "%1", "%2", "%0", "%b()", "%b",
      "%f[%w]", "%f", "^", "$", "[", "]", "[^", "%", "\0"}
    local letters = {"a", "a", "b", "c", "1", " ", "(", ")", "]", "-", "%", "^", "\0"}
    for _ = 1, 12000 do
      local text, pattern, from = some(letters, 8), some(items, 4), math.random(-4, 5)
      notes[#notes + 1] = text .. "/" .. pattern
      note(string.find, text, pattern, from, from == 2)
      note(string.match, text, pattern)
      note(string.gsub, text, pattern, some({"x", "%0", "%1", "%2", "%%", "%"}, 2), from + 2)
      note(string.gsub, text, pattern, from > 0 and {a = 1, b = false, c = {}} or string.upper)
      note(function()
        local all = ""
        for a, b in text:gmatch(pattern, from) do all = all .. a .. (b or "") .. "," end
        return all
      end)
    end)lua");
}

TEST_F(LikeLua, Tables) {
  compare(R"lua(
    for _ = 1, 3000 do
      local t = {}
      for i = 1, math.random(0, 6) do t[i] = math.random(9) end
      local a, b, c = math.random(-1, 7), math.random(-1, 7), math.random(-1, 7)
      note(table.concat, t, ",", a, b)
      note(table.unpack, t, a)
      note(table.insert, t, a, 0)
      note(table.remove, t, b > 0 and b or nil)
      note(table.insert, t, 5)
      note(table.concat, t)
      note(table.sort, t, c > 3 and function(x, y) return x > y end or nil)
      note(table.unpack, table.move(t, a, b, c, c == 1 and {} or nil), -1, 15)
    end
    note(table.move, {}, 1, math.maxinteger, 2)
    note(table.move, {}, -1, math.maxinteger, 1)
    note(table.unpack, {}, math.mininteger, math.maxinteger)
    note(table.unpack, {}, math.maxinteger, math.maxinteger)
    note(table.insert, {})
    note(table.sort, {1, "a"}))lua");
}

TEST_F(LikeLua, ClassesAndHandlers) {
  compare(R"lua(
    local Base = {size = 1, __add = function(a, b) return a.size + b end,
      __call = function(self, x) return x end, __tostring = function() return "base" end,
      __pairs = function() return ipairs({7}) end}
    function Base:new(o) setmetatable(o, self) self.__index = self return o end
    local one = Base:new({})
    local two = one:new({})
    function string.twice(s) return s .. s end
    note(function() return one + 2, one(3), one, two.size, getmetatable(one) == Base end)
    note(function() for k, v in pairs(one) do return k, v end end)
    note(function() return ("a"):twice(), ("%s|%5.1f|%q"):format(one, 2, "x"), "1" + 2 end)
    note(setmetatable, setmetatable({}, {__metatable = 1}), {})
    note(xpcall, function(...) return ... end, error, 1, nil, 3)
    note(xpcall, error, function(e) return e .. "!" end, "no"))lua");
}

}  // namespace
}  // namespace freshet
