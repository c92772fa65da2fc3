#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace freshet {

// Says whether it wrote everything; if not, errno says why.
bool write_all(int descriptor, std::string_view bytes);

// Users' text for one line of output: control characters and bytes that are not UTF-8 are escaped.
std::string printable(std::string_view text);

// To standard output. On a terminal, control characters but line ends and tabs are escaped. If the
// reader has closed the pipe, it has all that it wants, and the process ends quietly.
Status print(std::string_view text);

// To standard error, with "freshet: " before each line.
void print_error(std::string_view message);
void print_warning(std::string_view message);

// Shows a line on standard error, if that is a terminal, in place of the one before. Empty text
// takes it away, and so does printing a message.
void show_progress(std::string_view text);

// "1 row", "1,200 rows".
std::string counted(size_t count, std::string_view noun);

}  // namespace freshet
