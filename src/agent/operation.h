#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "graph/view.h"

// What an agent is given, and what it gives back.

namespace freshet {

struct AgentInput {
  ModelPtr model;
  std::string space;
  std::string action;   // its name, or empty for an event
  std::string payload;  // of an action: a JSON object
  NodeView node;
  std::vector<Neighbourhood> links;  // one for each of the type's links that has a name
};

// A field's new value, before the model gives it a kind.
struct WrittenField {
  std::string name;
  Json::Form form = Json::Form::kNull;
  std::string text;  // as in Literal
};

struct StartedOperation {
  std::string space;  // empty for that of the agent's node
  std::string node;
  std::string verb;    // "event", "update", a declared action's name...
  std::string action;  // JSON, as in a batch; empty for an event
  std::string after;   // these two name checkpoints of the same result, or are empty
  std::string toward;
};

struct AgentResult {
  std::vector<WrittenField> fields;  // any other field keeps its value
  std::vector<StartedOperation> operations;
  std::string error;  // if not empty, the run failed, and the rest does not count
};

inline constexpr size_t kMaxStartedOperations = 10'000;  // by one result
inline constexpr size_t kMaxAgentErrorBytes = 2'000;     // the rest is cut off

}  // namespace freshet
