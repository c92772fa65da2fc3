#pragma once

#include <lua.hpp>

// A script holds no table that outlives its run. Its globals, its libraries and `ops` are new,
// empty tables, which fall back on shared ones that it cannot reach.

namespace freshet {

// Once for a state.
void open_sandbox(lua_State* lua);

// Pushes the globals of a new run.
void push_new_globals(lua_State* lua);

void push_new_ops(lua_State* lua);

// Lets go of all that the run made.
void forget_run(lua_State* lua);

}  // namespace freshet
