#pragma once

#include <functional>
#include <memory>

#include "agent/script.h"

namespace freshet {

// Runs scripts as docs/scripts.md says, on one thread at a time. It keeps them compiled.
class ScriptRunner {
 public:
  // `go_on` is called every few milliseconds of a run, and ends it with an error by giving false.
  explicit ScriptRunner(std::function<bool()> go_on = {});
  ~ScriptRunner();

  ScriptOutcome run(const ScriptJob& job);

  // Of one type that has a script: see check_scripts.
  Status check(const Model& model, TypeId type);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

// Refuses, as kUnfit, a script that does not compile, whose top level fails within the default
// limits, or that lacks a function that it needs.
Status check_scripts(const Model& model);

}  // namespace freshet
