#pragma once

#include <set>
#include <vector>

#include "model/parser.h"
#include "model/term.h"

namespace freshet {

// What a formula's names refer to.
struct Scope {
  const Model& model;
  TypeId type;
  const std::vector<Field>* payload = nullptr;  // set in an action
  // Set in the first pass of inference: the derived fields that are flexible so far.
  const std::set<const Field*>* flexible = nullptr;
};

// Looks up names and works out kinds. The result points into the scope's model.
Result<Term> check(const Syntax& syntax, const Scope& scope, const Origin& origin);

}  // namespace freshet
