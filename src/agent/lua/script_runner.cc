#include "agent/lua/script_runner.h"

#include "agent/lua/meter.h"
#include "agent/lua/run_context.h"
#include "agent/lua/sandbox.h"
#include "agent/lua/script_call.h"
#include "agent/lua/script_error.h"
#include "agent/lua/stack.h"

namespace freshet {
namespace {

// Takes a compiled script and its Agent.
int run_script(lua_State* lua) {
  constexpr int kGlobals = 3;
  push_new_globals(lua);
  lua_pushvalue(lua, kGlobals);
  lua_setupvalue(lua, 1, 1);
  lua_pushvalue(lua, 1);
  lua_call(lua, 0, 0);
  if (RunContext::of(lua)->input != nullptr) {
    call_handler(lua, kGlobals);
  } else {
    check_handlers(lua, kGlobals, *static_cast<const Agent*>(lua_touserdata(lua, 2)));
  }
  return 0;
}

}  // namespace

class ScriptRunner::Impl {
 public:
  explicit Impl(std::function<bool()> go_on) : meter_(std::move(go_on)), lua_(meter_.state()) {
    RunContext::of(lua_) = &context_;
    lua_newtable(lua_);
    pop_to_slot(lua_, LuaSlot::kChunks);
    open_sandbox(lua_);
    lua_pushcfunction(lua_, place_script_error);
  }

  // With no input, it only checks the script.
  ScriptOutcome run(const Model& model, TypeId id, const ScriptLimits& limits,
                    const AgentInput* input) {
    const Type& type = model.types[id];
    FRESHET_CHECK(type.agent && !type.agent->external);
    ScriptOutcome outcome;
    context_.input = input;
    context_.outcome = &outcome;
    context_.result_bytes = 0;
    context_.checkpoints = 0;
    std::string error =
        push_chunk(id, type.agent->script) ? call_chunk(type, limits) : error_on_top(type);
    lua_settop(lua_, kHandler);
    if (!error.empty()) outcome.result = {.error = std::move(error)};
    return outcome;
  }

 private:
  static constexpr int kHandler = 1;  // stays on the stack
  static constexpr int kChunks = 2;
  static constexpr int kChunk = 3;

  // Leaves the table of chunks on the stack, and the chunk or an error above it.
  bool push_chunk(TypeId type, const std::string& script) {
    if (compiled_.size() <= type) compiled_.resize(type + 1);
    push_slot(lua_, LuaSlot::kChunks);
    if (compiled_[type] != script) {
      if (luaL_loadbufferx(lua_, script.data(), script.size(), kScriptChunk.data(), "t") !=
          LUA_OK) {
        return false;
      }
      lua_rawseti(lua_, kChunks, type + 1);
      compiled_[type] = script;
    }
    lua_rawgeti(lua_, kChunks, type + 1);
    return true;
  }

  // Gives the error, if any.
  std::string call_chunk(const Type& type, const ScriptLimits& limits) {
    lua_pushcfunction(lua_, run_script);
    lua_pushvalue(lua_, kChunk);
    lua_pushlightuserdata(lua_, const_cast<Agent*>(&*type.agent));
    meter_.begin(limits);
    std::string error = lua_pcall(lua_, 2, 0, kHandler) == LUA_OK ? "" : error_on_top(type);
    lua_settop(lua_, kChunk);
    lua_pushnil(lua_);
    lua_setupvalue(lua_, kChunk, 1);
    forget_run(lua_);
    const ScriptStop stop = meter_.end();
    if (stop == ScriptStop::kNone) return error;
    return stop_error(type.name, stop, meter_.stop_line(), limits);
  }

  std::string error_on_top(const Type& type) const {
    return script_error(type.name,
                        lua_type(lua_, -1) == LUA_TSTRING ? text_at(lua_, -1) : "failed");
  }

  RunContext context_;
  ScriptMeter meter_;
  lua_State* lua_;
  std::vector<std::optional<std::string>> compiled_;  // by type: the text of its chunk
};

ScriptRunner::ScriptRunner(std::function<bool()> go_on)
    : impl_(std::make_unique<Impl>(std::move(go_on))) {}

ScriptRunner::~ScriptRunner() = default;

ScriptOutcome ScriptRunner::run(const ScriptJob& job) {
  ScriptOutcome outcome = impl_->run(*job.input.model, job.input.node.type, job.limits, &job.input);
  outcome.run = job.run;
  return outcome;
}

Status ScriptRunner::check(const Model& model, TypeId type) {
  std::string error = impl_->run(model, type, {}, nullptr).result.error;
  return error.empty() ? Status() : Error{ErrorKind::kUnfit, std::move(error)};
}

Status check_scripts(const Model& model) {
  std::optional<ScriptRunner> runner;
  for (size_t type = 0; type < model.types.size(); ++type) {
    const std::optional<Agent>& agent = model.types[type].agent;
    if (!agent || agent->external) continue;
    if (!runner) runner.emplace();
    FRESHET_TRY(runner->check(model, static_cast<TypeId>(type)));
  }
  return {};
}

}  // namespace freshet
