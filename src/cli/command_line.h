#pragma once

namespace freshet {

// Runs the command that the arguments name. Gives 0, 1 if it failed, or 2 if they make no sense.
int run_command_line(int argc, const char* const* argv);

}  // namespace freshet
