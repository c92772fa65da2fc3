#include "base/check.h"

#include <cstdio>
#include <cstdlib>

namespace freshet {

void check_failed(const char* condition, const char* file, int line) {
  (void)std::fprintf(stderr, "freshet: internal check failed at %s:%d: %s\n", file, line,
                     condition);
  std::abort();
}

}  // namespace freshet
