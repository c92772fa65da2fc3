#pragma once

#include <array>
#include <span>
#include <string_view>

#include "model/parser.h"
#include "model/term.h"

namespace freshet {

struct Call;

// A function or an operator. A name has one entry for each of its meanings.
struct Function {
  std::string_view name;
  Op op;
  size_t least_args;
  size_t most_args;
  Status (*rule)(const Call&);  // checks and converts the arguments, and sets the result's shape
  Kind result = Kind::kNull;    // for rules that do not work it out
  std::array<Kind, 3> params{};
};

// A call whose arguments are checked, on its way through its function's rule.
struct Call {
  const Function& function;
  Term& term;
  const Origin& origin;
  bool flexible_quotients;  // treat an integer divided by an integer as flexible
};

std::span<const Function> all_functions();

// Null if `call` names no function that takes its arguments.
const Function* find_function(const Syntax& call);
// Why find_function found none.
Error no_such_function(const Syntax& call, const Origin& origin);

}  // namespace freshet
