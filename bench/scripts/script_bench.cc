// One script run of the roll-up tree, on one thread: a node's own value plus ten children's totals.
// The peer is the same script in a bare Lua state, with no sandbox and its input copied to tables.

#include <algorithm>
#include <lua.hpp>

#include "agent/lua/script_runner.h"

namespace freshet {
namespace {

constexpr std::string_view kScriptModel = R"toml(
[types.n.fields]
own = "number"
[types.n.links]
parent = { to = "n", reverse = "children" }
[types.n.agent]
reads = { children = ["total"] }
writes = { total = "number" }
script = """
function on_event(node, neighbours)
  local total = node.fields.own
  for _, child in ipairs(neighbours.children) do total = total + child.fields.total end
  return { total = total }
end"""
)toml";

NodeView node_of_ones(std::string id) {
  const Value one(Kind::kNumber, Datum::of_number(1));
  return {.id = std::move(id), .fields = {one, one}};
}

ScriptJob roll_up_job(size_t children) {
  ScriptJob job;
  job.input = {.model = *load_model(kScriptModel), .space = "main", .node = node_of_ones("n")};
  job.input.links = {{.link = 0}, {.link = 1, .count = children, .loaded = true}};
  for (size_t child = 0; child < children; ++child) {
    const std::string id = fmt::format("n{}", child * 7 % children);
    job.input.links[1].neighbours.push_back({.node = node_of_ones(id)});
  }
  return job;
}

void push_bare_node(lua_State* lua, const NodeView& node) {
  lua_createtable(lua, 0, 2);
  lua_pushstring(lua, node.id.c_str());
  lua_setfield(lua, -2, "id");
  lua_createtable(lua, 0, 2);
  lua_pushnumber(lua, node.fields[0].datum().number);
  lua_setfield(lua, -2, "own");
  lua_pushnumber(lua, node.fields[1].datum().number);
  lua_setfield(lua, -2, "total");
  lua_setfield(lua, -2, "fields");
}

double run_bare(lua_State* lua, const AgentInput& input) {
  const std::vector<AgentNeighbour>& children = input.links[1].neighbours;
  lua_settop(lua, 0);
  lua_getglobal(lua, "on_event");
  push_bare_node(lua, input.node);
  lua_createtable(lua, 0, 1);
  lua_createtable(lua, static_cast<int>(children.size()), 0);
  lua_Integer count = 0;
  for (const AgentNeighbour& child : children) {
    push_bare_node(lua, child.node);
    lua_rawseti(lua, -2, ++count);
  }
  lua_setfield(lua, -2, "children");
  lua_call(lua, 2, 1);
  lua_getfield(lua, -1, "total");
  return lua_tonumber(lua, -1);
}

// The median of nine rounds.
template <typename Run>
double microseconds_each(size_t runs, Run run) {
  std::array<double, 9> rounds{};
  for (double& round : rounds) {
    const auto start = std::chrono::steady_clock::now();
    for (size_t done = 0; done < runs; ++done) FRESHET_CHECK(run());
    const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
    round = took.count() / static_cast<double>(runs);
  }
  std::ranges::sort(rounds);
  return rounds[rounds.size() / 2];
}

void compare_with_bare_lua(size_t children, size_t runs) {
  const ScriptJob job = roll_up_job(children);
  const std::string total = std::to_string(children + 1);
  ScriptRunner runner;
  const double ours =
      microseconds_each(runs, [&] { return runner.run(job).result.fields.at(0).text == total; });

  const std::unique_ptr<lua_State, decltype(&lua_close)> lua(luaL_newstate(), lua_close);
  luaL_openlibs(lua.get());
  FRESHET_CHECK(!luaL_dostring(lua.get(), job.input.model->types[0].agent->script.c_str()));
  const double bare = microseconds_each(
      runs, [&] { return run_bare(lua.get(), job.input) == static_cast<double>(children + 1); });
  fmt::print("{} children: {:.2f} us a run, bare Lua {:.2f} us, ratio {:.2f}\n", children, ours,
             bare, ours / bare);
}

}  // namespace
}  // namespace freshet

int main() {
  freshet::compare_with_bare_lua(10, 40'000);
  freshet::compare_with_bare_lua(100'000, 1);
}
