#include "agent/lua/stack.h"

#include <cstdlib>

namespace freshet {

void raise_message(lua_State* lua, std::string_view message) {
  luaL_checkstack(lua, 2, nullptr);
  luaL_where(lua, 1);
  push_text(lua, message);
  lua_concat(lua, 2);
  lua_error(lua);
  std::abort();
}

void wrap_functions(lua_State* lua, std::initializer_list<luaL_Reg> functions) {
  for (const luaL_Reg& function : functions) {
    lua_getfield(lua, -1, function.name);
    lua_pushcclosure(lua, function.func, 1);
    lua_setfield(lua, -2, function.name);
  }
}

void set_functions(lua_State* lua, std::initializer_list<luaL_Reg> functions) {
  for (const luaL_Reg& function : functions) {
    lua_pushcfunction(lua, function.func);
    lua_setfield(lua, -2, function.name);
  }
}

void push_memo(lua_State* lua) {
  if (push_slot(lua, LuaSlot::kMemo) == LUA_TTABLE) return;
  lua_pop(lua, 1);
  lua_newtable(lua);
  lua_pushvalue(lua, -1);
  pop_to_slot(lua, LuaSlot::kMemo);
}

}  // namespace freshet
