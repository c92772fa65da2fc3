#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "table/options.h"

namespace freshet {

struct NumberText {
  std::string json;           // the same value in JSON's syntax
  std::string_view currency;  // the sign or code that stood beside it, if any
};

// Whether the text is only digits, as JSON would write them: the same under either mark.
bool is_plain_integer(std::string_view text);

// Whether it is such digits, a point and a fraction that is no group of thousands, as in "12.5".
bool is_plain_fraction(std::string_view text);

// Reads a number as people write it: "1 234,50 €", "(12.5)", "45%". The mark that is not `mark`
// may only group thousands, so most numbers can be read under just one of the two.
std::optional<NumberText> read_number(std::string_view text, DecimalMark mark);

}  // namespace freshet
