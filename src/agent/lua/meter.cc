#include "agent/lua/meter.h"

#include <algorithm>
#include <cstdlib>
#include <ctime>

namespace freshet {
namespace {

constexpr size_t kLongestStride = 1000;
// One instruction can read a whole block, so the stride falls as blocks grow.
constexpr size_t kBytesPerStride = 16 << 20;
// More than this is collected between runs, so that it does not add to the next one's room.
constexpr size_t kMostGarbageKept = 256 << 10;
// A run that is this many calls deep when its memory ends is told so.
constexpr int kSuspectDepth = 10'000;

Duration read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return std::chrono::seconds(now.tv_sec) + Duration(now.tv_nsec / 1000);
}

}  // namespace

ScriptMeter::ScriptMeter(std::function<bool()> go_on)
    : go_on_(std::move(go_on)), lua_(lua_newstate(allocate, this)) {
  FRESHET_CHECK(lua_ != nullptr);
  // The heap is small and mostly libraries, which each cycle would mark again.
  lua_gc(lua_, LUA_GCINC, 400, 0, 0);
}

ScriptMeter::~ScriptMeter() { lua_close(lua_); }

ScriptMeter& ScriptMeter::of(lua_State* lua) {
  void* meter = nullptr;
  lua_getallocf(lua, &meter);
  return *static_cast<ScriptMeter*>(meter);
}

void ScriptMeter::begin(const ScriptLimits& limits) {
  limits_ = limits;
  stop_ = ScriptStop::kNone;
  stop_line_ = 0;
  running_ = true;
  used_before_ = used_;
  largest_ = kBytesPerStride / kLongestStride;
  refused_ = 0;
  tick_ = read_clock(CLOCK_MONOTONIC_COARSE);
  started_.reset();
  set_stride(kLongestStride);
}

ScriptStop ScriptMeter::end() {
  running_ = false;
  if (stop_ == ScriptStop::kNone && refused_ != 0) stop_ = ScriptStop::kMemory;
  if (used_ > used_before_ + kMostGarbageKept) lua_gc(lua_, LUA_GCCOLLECT);
  return stop_;
}

void ScriptMeter::poll() {
  if (stop_ != ScriptStop::kNone) stop(stop_);
  if (refused_ != 0 || over_limit()) check_memory();
  const Duration tick = read_clock(CLOCK_MONOTONIC_COARSE);
  if (tick == tick_) return;
  tick_ = tick;
  check_time();
}

void ScriptMeter::check_room(double bytes) {
  if (bytes > static_cast<double>(limits_.memory_bytes)) stop(ScriptStop::kMemory);
}

void ScriptMeter::stop(ScriptStop why) {
  if (stop_ == ScriptStop::kNone) {
    stop_ = why;
    stop_line_ = current_script_line(lua_);
    lua_sethook(lua_, on_hook, LUA_MASKCOUNT | LUA_MASKCALL, 1);
  }
  lua_pushnil(lua_);
  lua_error(lua_);
  std::abort();
}

void* ScriptMeter::allocate(void* meter, void* block, size_t old_size, size_t size) {
  ScriptMeter& self = *static_cast<ScriptMeter*>(meter);
  if (block == nullptr) old_size = 0;  // it tells the kind of object then
  if (size == 0) {
    std::free(block);
    self.used_ -= old_size;
    return nullptr;
  }
  if (self.running_ && size > old_size && !self.admit(size, size - old_size)) return nullptr;
  void* moved = block == nullptr ? std::malloc(size) : std::realloc(block, size);
  if (moved != nullptr) self.used_ += size - old_size;
  return moved;
}

// Here garbage cannot be told from what is live, nor the line be found. So a block that passes the
// limit is left for the next instruction to judge, unless it passes twice the limit.
bool ScriptMeter::admit(size_t size, size_t growth) {
  const size_t limit = used_before_ + limits_.memory_bytes;
  if (used_ + growth > limit) {
    if (stride_ > 1) set_stride(1);
    if (used_ + growth > limit + limits_.memory_bytes) {
      refused_ = size;
      return false;
    }
  }
  if (size == refused_) refused_ = 0;  // Lua has collected, and asks again
  if (size > largest_) {
    largest_ = size;
    const auto stride = static_cast<int>(std::max<size_t>(kBytesPerStride / size, 1));
    if (stride < stride_) set_stride(stride);
  }
  return true;
}

void ScriptMeter::on_hook(lua_State* lua, lua_Debug*) { of(lua).poll(); }

void ScriptMeter::set_stride(int instructions) {
  if (stop_ != ScriptStop::kNone) return;
  stride_ = instructions;
  lua_sethook(lua_, on_hook, LUA_MASKCOUNT, instructions);
}

void ScriptMeter::check_memory() {
  if (refused_ == 0) lua_gc(lua_, LUA_GCCOLLECT);
  if (refused_ == 0 && !over_limit()) return;
  lua_Debug frame;
  stop(lua_getstack(lua_, kSuspectDepth, &frame) != 0 ? ScriptStop::kStack : ScriptStop::kMemory);
}

void ScriptMeter::check_time() {
  if (go_on_ && !go_on_()) stop(ScriptStop::kAbandoned);
  const Duration now = read_clock(CLOCK_THREAD_CPUTIME_ID);
  if (!started_) started_ = now;
  if (now - *started_ > limits_.time) stop(ScriptStop::kTime);
}

int current_script_line(lua_State* lua) {
  constexpr int kMostLevels = 250;  // finding a level takes as many steps
  lua_Debug frame;
  for (int level = 0; level < kMostLevels && lua_getstack(lua, level, &frame) != 0; ++level) {
    lua_getinfo(lua, "Sl", &frame);
    if (frame.source == kScriptChunk) return std::max(frame.currentline, 0);
  }
  return 0;
}

}  // namespace freshet
