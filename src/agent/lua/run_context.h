#pragma once

#include <lua.hpp>
#include <vector>

#include "agent/script.h"

namespace freshet {

// Of all the fields and operations of one result.
inline constexpr size_t kMaxScriptResultBytes = 16 << 20;

// What the functions that a script calls know of its run.
struct RunContext {
  const AgentInput* input = nullptr;  // null while a script is only checked
  ScriptOutcome* outcome = nullptr;
  // For each of the input's links, its neighbours' places in order; empty until it is needed.
  std::vector<std::vector<uint32_t>> orders;
  size_t result_bytes = 0;
  size_t checkpoints = 0;  // that were given no name
  JsonParser parser;

  static RunContext*& of(lua_State* lua) {
    return *static_cast<RunContext**>(lua_getextraspace(lua));
  }
};

}  // namespace freshet
