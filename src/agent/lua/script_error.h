#pragma once

#include <lua.hpp>
#include <string>

#include "agent/lua/meter.h"

namespace freshet {

// A message handler. It turns any error into text, with the script's line if it has none.
int place_script_error(lua_State* lua);

// "risk script, line 3: ...", as UTF-8 of a bounded size, from one of Lua's messages.
std::string script_error(std::string_view type, std::string_view message);

// The same, for a run that was stopped at `line`, which may be 0.
std::string stop_error(std::string_view type, ScriptStop why, int line, const ScriptLimits& limits);

}  // namespace freshet
