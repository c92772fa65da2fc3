#pragma once

#include <map>
#include <span>

#include "graph/graph.h"
#include "model/action.h"

namespace freshet {

// Runs the model's own actions during one batch.
class DeclaredActions {
 public:
  explicit DeclaredActions(Graph& graph) : graph_(graph) {}

  // The action's formulas see every earlier edit, and none of its own settings.
  Status run(NodeRef node, std::string_view name, std::span<const Assignment> given);

 private:
  Result<Value> compute(NodeRef node, const Formula& formula, std::span<const Datum> payload);

  Graph& graph_;
  std::map<const Formula*, Evaluator> evaluators_;
};

}  // namespace freshet
