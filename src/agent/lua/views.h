#pragma once

#include <lua.hpp>
#include <string>

// The node, its neighbours and their fields, as a script reads them. A view is a light userdata
// whose bits say what it shows, so it takes no memory and nothing is made before it is read.
// `null` is the light userdata with no bits.

namespace freshet {

// Gives views their metatable, and sets `null` and `exact` in the table on top.
void open_views(lua_State* lua);

// Pushes `node` and `neighbours`.
void push_input_views(lua_State* lua);

inline bool is_view(lua_State* lua, int index) {
  return lua_islightuserdata(lua, index) && lua_touserdata(lua, index) != nullptr;
}

inline bool is_null(lua_State* lua, int index) {
  return lua_islightuserdata(lua, index) && lua_touserdata(lua, index) == nullptr;
}

bool is_list_view(lua_State* lua, int index);

// Lua's `next`, for a view.
int next_in_view(lua_State* lua);

// Appends a view of fields as a JSON object. False for any other view.
bool append_fields_view(lua_State* lua, int index, std::string& out);

}  // namespace freshet
