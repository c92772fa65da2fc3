#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/origin.h"

namespace freshet {

// A formula as it was written, with no name looked up.
struct Syntax {
  enum class Form : uint8_t {
    kNumber,
    kText,
    kKeyword,  // true, false or null
    kName,
    kMember,  // `text`.NAME, where the name is the one argument
    kCall,    // of a function or an operator
  };

  Form form = Form::kName;
  std::string text;
  size_t offset = 0;
  std::vector<Syntax> args;
  bool filtered = false;  // the last argument came after `where`
  size_t depth = 1;
};

// Refuses a formula past the limits on length and depth, so walks over the result may recurse.
Result<Syntax> parse_formula(std::string_view formula, const Origin& origin);

}  // namespace freshet
