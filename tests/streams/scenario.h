#pragma once

#include <istream>
#include <string>

namespace freshet {

// Plays a file of scenarios/, whose README has the language. Gives the line that failed and why, or
// nothing.
std::string play_scenario(std::istream& lines);

}  // namespace freshet
