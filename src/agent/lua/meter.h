#pragma once

#include <functional>
#include <lua.hpp>

#include "agent/script.h"

namespace freshet {

// Why a run was ended from outside. A script cannot catch it.
enum class ScriptStop : uint8_t { kNone, kTime, kMemory, kStack, kAbandoned, kWantsLink };

// Owns a Lua state, and keeps each run on it within its time and memory.
//
// Lua's instructions are watched by a hook. A function in C that can loop for long must call poll.
class ScriptMeter {
 public:
  explicit ScriptMeter(std::function<bool()> go_on);
  ~ScriptMeter();
  ScriptMeter(const ScriptMeter&) = delete;
  ScriptMeter& operator=(const ScriptMeter&) = delete;

  static ScriptMeter& of(lua_State* lua);
  lua_State* state() const { return lua_; }

  void begin(const ScriptLimits& limits);
  // Call it once the run's values are out of reach.
  ScriptStop end();

  // These three raise a Lua error if the run must end, and so does every instruction after that.
  void poll();
  void check_room(double bytes);
  [[noreturn]] void stop(ScriptStop why);

  // Where the run was stopped, or 0.
  int stop_line() const { return stop_line_; }

 private:
  static void* allocate(void* meter, void* block, size_t old_size, size_t size);
  static void on_hook(lua_State* lua, lua_Debug*);

  bool admit(size_t size, size_t growth);
  void set_stride(int instructions);
  void check_memory();
  void check_time();
  bool over_limit() const { return used_ > used_before_ + limits_.memory_bytes; }

  std::function<bool()> go_on_;
  ScriptLimits limits_;
  ScriptStop stop_ = ScriptStop::kNone;
  int stop_line_ = 0;
  bool running_ = false;
  int stride_ = 0;  // instructions between hooks

  size_t used_ = 0;  // bytes, garbage included
  size_t used_before_ = 0;
  size_t largest_ = 0;  // block of this run
  size_t refused_ = 0;  // the size of a block that Lua has asked for in vain, or 0

  Duration tick_{};                  // of the coarse clock, when it was last read
  std::optional<Duration> started_;  // by the thread's clock, which is too dear for short runs

  lua_State* lua_;  // last, since making it uses the others
};

// The name under which scripts are compiled. Lua starts a message with "script:LINE: ".
inline constexpr std::string_view kScriptChunk = "=script";

// The line that the script has reached, or 0.
int current_script_line(lua_State* lua);

}  // namespace freshet
