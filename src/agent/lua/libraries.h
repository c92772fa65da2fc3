#pragma once

#include <lua.hpp>

// Each pushes one of the tables that a script may use. They are Lua's own, but for the functions
// that could outlast a limit, or give different answers from run to run.

namespace freshet {

void push_base_library(lua_State* lua);
void push_string_library(lua_State* lua);
void push_utf8_library(lua_State* lua);
void push_table_library(lua_State* lua);
void push_math_library(lua_State* lua);
void push_calendar_library(lua_State* lua);

// Pushes what `tostring` gives, which never shows an address.
void push_shown(lua_State* lua, int index);

// Wraps a function whose time goes with the bytes of its arguments, which may be one long string
// given a million times.
int call_with_bounded_arguments(lua_State* lua);

}  // namespace freshet
