#pragma once

#include <string>
#include <vector>

namespace freshet {

using TextRow = std::vector<std::string>;

// Rows of equal length, lined up for a person. It is safe for a terminal.
std::string in_columns(std::vector<TextRow> rows);

}  // namespace freshet
