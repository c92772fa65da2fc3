#pragma once

#include <lua.hpp>
#include <string_view>

#include "model/value.h"

// Values on their way into a script.

namespace freshet {

// `value` must stay in place until the run ends.
void push_field_value(lua_State* lua, const Value& value);

// A JSON object, or empty for one with no members. Its own null members are left out.
void push_payload(lua_State* lua, std::string_view payload);

}  // namespace freshet
