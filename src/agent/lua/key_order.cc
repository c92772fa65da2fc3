#include "agent/lua/key_order.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "agent/lua/meter.h"
#include "agent/lua/stack.h"
#include "agent/lua/views.h"

namespace freshet {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64);

TableKey key_at(lua_State* lua, int index) {
  using Rank = TableKey::Rank;
  switch (lua_type(lua, index)) {
    case LUA_TSTRING: return {.rank = Rank::kText, .text = text_at(lua, index)};
    case LUA_TBOOLEAN: return {Rank::kBoolean, false, 1.0L * lua_toboolean(lua, index)};
    case LUA_TLIGHTUSERDATA:
      return {Rank::kView, false, 1.0L * std::bit_cast<uintptr_t>(lua_touserdata(lua, index))};
    case LUA_TNUMBER:
      if (lua_isinteger(lua, index)) return {.number = 1.0L * lua_tointeger(lua, index)};
      return {.is_float = true, .number = lua_tonumber(lua, index)};
    default:
      raise_error(lua, "keys that are tables or functions have no order; keep them in a list");
  }
}

template <typename Visit>
void for_each_key(lua_State* lua, int table, Visit visit) {
  ScriptMeter& meter = ScriptMeter::of(lua);
  lua_pushnil(lua);
  while (lua_next(lua, table) != 0) {
    meter.poll();
    lua_pop(lua, 1);
    visit(key_at(lua, -1));
  }
}

// A walk is a list of keys, with the place of the last one given at [0].
void push_walk(lua_State* lua, const std::vector<TableKey>& keys, lua_Integer place) {
  lua_createtable(lua, static_cast<int>(keys.size()), 1);
  lua_Integer count = 0;
  for (const TableKey& key : keys) {
    key.push(lua);
    lua_rawseti(lua, -2, ++count);
  }
  lua_pushinteger(lua, place);
  lua_rawseti(lua, -2, 0);
}

// Whether the walk last gave the key that is argument 2.
bool walk_is_at_key(lua_State* lua, int walk) {
  lua_rawgeti(lua, walk, 0);
  const lua_Integer place = lua_tointeger(lua, -1);
  if (place == 0) return lua_isnil(lua, 2);
  lua_rawgeti(lua, walk, place);
  return lua_rawequal(lua, -1, 2) != 0;
}

// Gives the next key that the table in argument 1 still has, and its value.
int step_walk(lua_State* lua, int walk) {
  lua_rawgeti(lua, walk, 0);
  lua_Integer place = lua_tointeger(lua, -1);
  while (lua_rawgeti(lua, walk, ++place) != LUA_TNIL) {
    lua_pushvalue(lua, -1);
    if (lua_rawget(lua, 1) != LUA_TNIL) {
      lua_pushinteger(lua, place);
      lua_rawseti(lua, walk, 0);
      return 2;
    }
    lua_pop(lua, 2);
    ScriptMeter::of(lua).poll();
  }
  return 1;
}

// With no sort, since `next(t)` mostly asks whether a table is empty.
int first_entry(lua_State* lua) {
  std::optional<TableKey> least;
  for_each_key(lua, 1, [&](const TableKey& key) {
    if (!least || key < *least) least = key;
  });
  if (!least) {
    lua_pushnil(lua);
    return 1;
  }
  least->push(lua);
  lua_pushvalue(lua, -1);
  lua_rawget(lua, 1);
  return 2;
}

// Pops a walk or nil, and keeps it for the table in argument 1.
void remember_walk(lua_State* lua, int memo) {
  lua_pushvalue(lua, 1);
  lua_insert(lua, -2);
  lua_rawset(lua, memo);
}

int ordered_next(lua_State* lua) {
  lua_settop(lua, 2);
  if (is_view(lua, 1)) return next_in_view(lua);
  luaL_checktype(lua, 1, LUA_TTABLE);
  constexpr int kMemo = 3;
  constexpr int kWalk = 4;
  push_memo(lua);
  if (lua_isnil(lua, 2)) {
    lua_pushnil(lua);
    remember_walk(lua, kMemo);
    return first_entry(lua);
  }
  lua_pushvalue(lua, 1);
  if (lua_rawget(lua, kMemo) == LUA_TNIL || !walk_is_at_key(lua, kWalk)) {
    lua_settop(lua, kMemo);
    const std::vector<TableKey> keys = sorted_keys(lua, 1);
    push_walk(lua, keys, std::upper_bound(keys.begin(), keys.end(), key_at(lua, 2)) - keys.begin());
    lua_pushvalue(lua, kWalk);
    remember_walk(lua, kMemo);
  }
  if (step_walk(lua, kWalk) == 2) return 2;
  remember_walk(lua, kMemo);
  lua_pushnil(lua);
  return 1;
}

int next_of_pairs(lua_State* lua) {
  lua_settop(lua, 2);
  luaL_checktype(lua, 1, LUA_TTABLE);
  const int walk = lua_upvalueindex(1);
  return walk_is_at_key(lua, walk) ? step_walk(lua, walk) : ordered_next(lua);
}

int ordered_pairs(lua_State* lua) {
  if (is_view(lua, 1)) {
    lua_pushcfunction(lua, ordered_next);
  } else {
    luaL_checktype(lua, 1, LUA_TTABLE);
    if (luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) return call_wrapped(lua);
    push_walk(lua, sorted_keys(lua, 1), 0);
    lua_pushcclosure(lua, next_of_pairs, 1);
  }
  lua_pushvalue(lua, 1);
  lua_pushnil(lua);
  return 3;
}

// Spares a link's list the way through its metatable.
int direct_ipairs(lua_State* lua) {
  if (!is_list_view(lua, 1)) return call_wrapped(lua);
  lua_pushcfunction(lua, next_in_view);
  lua_pushvalue(lua, 1);
  lua_pushinteger(lua, 0);
  return 3;
}

}  // namespace

bool TableKey::operator<(const TableKey& other) const {
  if (rank != other.rank) return rank < other.rank;
  return rank == Rank::kText ? text < other.text : number < other.number;
}

void TableKey::push(lua_State* lua) const {
  if (rank == Rank::kText) {
    push_text(lua, text);
  } else if (rank == Rank::kBoolean) {
    lua_pushboolean(lua, static_cast<int>(number));
  } else if (rank == Rank::kView) {
    lua_pushlightuserdata(lua, std::bit_cast<void*>(static_cast<uintptr_t>(number)));
  } else if (is_float) {
    lua_pushnumber(lua, static_cast<lua_Number>(number));
  } else {
    lua_pushinteger(lua, static_cast<lua_Integer>(number));
  }
}

std::vector<TableKey> sorted_keys(lua_State* lua, int table) {
  std::vector<TableKey> keys;
  for_each_key(lua, lua_absindex(lua, table), [&](const TableKey& key) { keys.push_back(key); });
  ScriptMeter& meter = ScriptMeter::of(lua);
  const auto before = [&](const TableKey& a, const TableKey& b) {
    meter.poll();
    return a < b;
  };
  if (!std::ranges::is_sorted(keys, before)) std::ranges::sort(keys, before);
  return keys;
}

void set_iterators(lua_State* lua) {
  set_functions(lua, {{"next", ordered_next}});
  wrap_functions(lua, {{"pairs", ordered_pairs}, {"ipairs", direct_ipairs}});
}

}  // namespace freshet
