#pragma once

#include <bit>
#include <cstdint>
#include <lua.hpp>

namespace freshet {

// The bits of a view.
struct ViewHandle {
  enum class Shows : uint8_t { kNull, kNode, kFields, kErrors, kLinkFields, kLinks, kList };

  uint32_t item = 0;  // the neighbour's place among the link's, as the input has them
  uint16_t link = 0;  // a place among the input's links, from 1; 0 for the agent's own node
  Shows shows = Shows::kNull;
  uint8_t unused = 0;

  static ViewHandle at(lua_State* lua, int index) {
    return std::bit_cast<ViewHandle>(lua_touserdata(lua, index));
  }

  void push(lua_State* lua) const { lua_pushlightuserdata(lua, std::bit_cast<void*>(*this)); }
  ViewHandle showing(Shows part) const { return {item, link, part}; }
};

}  // namespace freshet
