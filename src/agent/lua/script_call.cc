#include "agent/lua/script_call.h"

#include "agent/lua/key_order.h"
#include "agent/lua/meter.h"
#include "agent/lua/run_context.h"
#include "agent/lua/sandbox.h"
#include "agent/lua/stack.h"
#include "agent/lua/values_in.h"
#include "agent/lua/values_out.h"
#include "agent/lua/views.h"
#include "agent/result_reader.h"
#include "base/text.h"

namespace freshet {
namespace {

constexpr const char* kOnEvent = "on_event";
constexpr const char* kOnAction = "on_action";

// False if the script has none.
bool push_handler(lua_State* lua, int globals, const char* name) {
  const int type = lua_getfield(lua, globals, name);
  if (type != LUA_TNIL && type != LUA_TFUNCTION) {
    raise_error(lua, "{} must be a function, not a {}", name, lua_typename(lua, type));
  }
  return type == LUA_TFUNCTION;
}

[[noreturn]] void refuse_actions(lua_State* lua) {
  raise_error(lua, "the agent has actions, so it needs a global function on_action");
}

Error not_written_here(const Type& type, std::string_view name) {
  if (index_of(type.fields, name)) {
    return fail(ErrorKind::kUnfit, "{} is not among the agent's 'writes'", quote(name));
  }
  std::vector<std::string_view> names;
  for (const Field& field : type.fields) {
    if (field.by_agent) names.emplace_back(field.name);
  }
  return fail(ErrorKind::kUnfit, "the agent writes no field {}{}", quote(name),
              suggestion(name, names));
}

// From the value on top.
Status read_fields(lua_State* lua, const Type& type, std::vector<WrittenField>& fields) {
  if (lua_isnil(lua, -1)) return {};
  constexpr std::string_view kShape = "expected a table of new fields by name, or nothing";
  if (!lua_istable(lua, -1)) return fail(ErrorKind::kUnfit, "{}", kShape);
  for (const TableKey& key : sorted_keys(lua, -1)) {
    if (key.rank != TableKey::Rank::kText) return fail(ErrorKind::kUnfit, "{}", kShape);
    const std::optional<FieldId> id = index_of(type.fields, key.text);
    if (!id || !type.fields[*id].by_agent) return not_written_here(type, key.text);
    key.push(lua);
    lua_rawget(lua, -2);
    Result<WrittenField> field = written_field(lua, type.fields[*id]);
    if (!field.ok()) return fail(ErrorKind::kUnfit, "{}{}", key.text, field.error().message);
    lua_pop(lua, 1);
    count_result_bytes(lua, field->text.size());
    fields.push_back(*std::move(field));
  }
  return {};
}

Status read_result(lua_State* lua, const AgentInput& input, AgentResult& result) {
  FRESHET_TRY(read_fields(lua, input.model->types[input.node.type], result.fields));
  return result.operations.empty() ? Status() : check_checkpoints(result.operations);
}

// The handler has returned, so the nearest line that is known is its first.
[[noreturn]] void refuse_result(lua_State* lua, int handler, const char* name, const Error& error) {
  lua_Debug function;
  lua_pushvalue(lua, handler);
  lua_getinfo(lua, ">S", &function);
  const std::string place = function.source == kScriptChunk
                                ? fmt::format("{}:{}: ", function.short_src, function.linedefined)
                                : "";
  raise_error(lua, "{}in the result of {}: {}", place, name, error.message);
}

}  // namespace

void check_handlers(lua_State* lua, int globals, const Agent& agent) {
  const bool on_event = push_handler(lua, globals, kOnEvent);
  if (push_handler(lua, globals, kOnAction)) return;
  if (!agent.actions.empty()) refuse_actions(lua);
  if (!on_event) raise_error(lua, "it needs a global function on_event or on_action");
}

void call_handler(lua_State* lua, int globals) {
  const RunContext& context = *RunContext::of(lua);
  const AgentInput& input = *context.input;
  const bool event = input.action.empty();
  const char* name = event ? kOnEvent : kOnAction;
  if (!push_handler(lua, globals, name)) {
    if (!event) refuse_actions(lua);
    return;
  }
  const int handler = lua_gettop(lua);
  lua_pushvalue(lua, handler);
  if (!event) {
    push_text(lua, input.action);
    push_payload(lua, input.payload);
  }
  push_input_views(lua);
  push_new_ops(lua);
  lua_call(lua, event ? 3 : 5, 1);
  const Status read = read_result(lua, input, context.outcome->result);
  if (!read.ok()) refuse_result(lua, handler, name, read.error());
}

}  // namespace freshet
