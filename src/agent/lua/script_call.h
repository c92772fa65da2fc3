#pragma once

#include <lua.hpp>

#include "agent/operation.h"

// What happens once a script's top level has run. Both raise Lua errors.

namespace freshet {

// Refuses globals that lack a function that the agent needs.
void check_handlers(lua_State* lua, int globals, const Agent& agent);

// Calls on_event or on_action with the run's input, and fills its result.
void call_handler(lua_State* lua, int globals);

}  // namespace freshet
