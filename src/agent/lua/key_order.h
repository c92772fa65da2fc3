#pragma once

#include <lua.hpp>
#include <string_view>
#include <vector>

// Lua's own order of keys depends on addresses and on a random seed. Scripts see this one.

namespace freshet {

// A table's key. It borrows a string's text from Lua.
struct TableKey {
  enum class Rank : uint8_t { kNumber, kText, kBoolean, kView };

  Rank rank = Rank::kNumber;
  bool is_float = false;
  long double number = 0;  // holds every integer and float exactly; of a boolean or a view too
  std::string_view text;

  bool operator<(const TableKey& other) const;
  void push(lua_State* lua) const;
};

// Raises an error if a key is a table or a function, which have no order.
std::vector<TableKey> sorted_keys(lua_State* lua, int table);

// Sets `next`, `pairs` and `ipairs` in the table on top.
void set_iterators(lua_State* lua);

}  // namespace freshet
