#pragma once

#include <lua.hpp>

namespace freshet {

// Pushes the table of functions through which a script starts operations.
void push_ops_library(lua_State* lua);

}  // namespace freshet
