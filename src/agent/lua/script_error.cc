#include "agent/lua/script_error.h"

#include "agent/lua/libraries.h"
#include "agent/lua/stack.h"
#include "agent/lua/values_out.h"
#include "base/text.h"

namespace freshet {
namespace {

// Takes "script:LINE: " off the start of a message, and gives the line, or 0.
uint64_t take_line(std::string_view& message) {
  constexpr std::string_view kStart = "script:";
  const size_t end = message.find(": ");
  if (!message.starts_with(kStart) || end == std::string_view::npos || end < kStart.size())
    return 0;
  const uint64_t line =
      parse_whole_number(message.substr(kStart.size(), end - kStart.size())).value_or(0);
  if (line != 0) message.remove_prefix(end + 2);
  return line;
}

std::string error_at(std::string_view type, uint64_t line, std::string_view message) {
  constexpr std::string_view kReplacement = "\xef\xbf\xbd";
  std::string error = line == 0 ? fmt::format("{} script: ", type)
                                : fmt::format("{} script, line {}: ", type, line);
  while (!message.empty()) {
    const size_t size = utf8_character_size(message);
    const std::string_view character = size == 0 ? kReplacement : message.substr(0, size);
    if (error.size() + character.size() > kMaxAgentErrorBytes) break;
    error += character;
    message.remove_prefix(std::max<size_t>(size, 1));
  }
  return error;
}

// A table is shown as JSON. Its __tostring is not called, since no hook may be able to stop it.
void push_error_text(lua_State* lua) {
  std::string json;
  if (!lua_istable(lua, 1)) {
    push_shown(lua, 1);
  } else {
    push_text(lua, append_lua_json(lua, json).ok() ? json : "the error is a table");
  }
}

}  // namespace

int place_script_error(lua_State* lua) {
  push_error_text(lua);
  std::string_view message = text_at(lua, -1).substr(0, kMaxAgentErrorBytes);
  const int line = take_line(message) == 0 ? current_script_line(lua) : 0;
  if (line != 0) push_text(lua, fmt::format("script:{}: {}", line, message));
  return 1;
}

std::string script_error(std::string_view type, std::string_view message) {
  const uint64_t line = take_line(message);
  return error_at(type, line, message);
}

std::string stop_error(std::string_view type, ScriptStop why, int line,
                       const ScriptLimits& limits) {
  std::string message = "it was stopped";
  if (why == ScriptStop::kTime) {
    message = fmt::format("it ran past its time limit of {} s",
                          std::chrono::duration<double>(limits.time).count());
  } else if (why == ScriptStop::kMemory) {
    message = fmt::format("it needs more than its memory limit of {} bytes", limits.memory_bytes);
  } else if (why == ScriptStop::kStack) {
    message = "stack overflow";
  }
  return error_at(type, line, message);
}

}  // namespace freshet
