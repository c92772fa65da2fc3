#pragma once

namespace freshet {

[[noreturn]] void check_failed(const char* condition, const char* file, int line);

}  // namespace freshet

// Asserts one of our own invariants, in every build. Never use it on input.
#define FRESHET_CHECK(condition)                        \
  (__builtin_expect(static_cast<bool>(condition), true) \
       ? void(0)                                        \
       : ::freshet::check_failed(#condition, __FILE__, __LINE__))

#define FRESHET_UNREACHABLE() ::freshet::check_failed("unreachable", __FILE__, __LINE__)
