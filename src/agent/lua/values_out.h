#pragma once

#include <lua.hpp>
#include <string>

#include "agent/operation.h"

// Values on their way out of a script. No metamethod is called, so no script runs meanwhile.

namespace freshet {

// Sets `array` and `decimal` in the table on top.
void open_value_makers(lua_State* lua);

// Appends the value on top as JSON. `empty_is_list` says so of an empty table that is this many
// levels down. An error starts with the way to its place, such as ".tags[2]: " or ": ".
Status append_lua_json(lua_State* lua, std::string& out, int empty_is_list = -1);

// The value on top, as one that is known to fit the field. An error starts as above.
Result<WrittenField> written_field(lua_State* lua, const Field& field);

// Adds to the bytes of the run's result, and raises an error if they pass the limit.
void count_result_bytes(lua_State* lua, size_t bytes);

}  // namespace freshet
