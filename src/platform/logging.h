#pragma once

#include <string_view>

namespace freshet {

// Each writes one line to standard error, with the time and the level, from any thread. Pass
// users' text through quote() first.
void log_info(std::string_view message);
void log_warning(std::string_view message);
void log_error(std::string_view message);

}  // namespace freshet
