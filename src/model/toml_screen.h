#pragma once

#include <string_view>

#include "base/result.h"

namespace freshet {

// Refuses text that toml++ 3.3 cannot be trusted with. It recurses once for each part of a dotted
// key, and assumes without checking that a header starts with a key, that brackets match, and that
// what it tests for white space is ASCII.
Status screen_toml(std::string_view file);

}  // namespace freshet
