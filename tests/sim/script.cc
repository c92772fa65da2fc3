#include "sim/script.h"

#include "graph/testing/workload.h"

namespace freshet {

std::vector<ScriptStep> write_script(uint64_t seed, size_t steps) {
  Workload workload(seed);
  std::vector<ScriptStep> script{
      {.fits = true, .after = {Twin(kScriptLimits), Twin(kScriptLimits)}}};
  while (script.size() <= steps) {
    const ScriptStep& last = script.back();
    ScriptStep step{.model_number = last.model_number, .after = last.after};
    if (script.size() == 1 || workload.chance(7)) {
      step.model = workload.next_model();
      step.force = workload.chance(60);
      step.fits = std::all_of(step.after.begin(), step.after.end(), [&](Twin& twin) {
        return twin.switch_model(step.model, step.force);
      });
      if (step.fits) ++step.model_number;
      if (!step.fits) step.after = last.after;
    } else {
      step.space = script.size() > 2 && workload.chance(20) ? 1 : 0;
      Twin& twin = step.after[step.space];
      step.batch = script.size() == 2 ? workload.first_batch(twin.graph())
                                      : workload.next_batch(twin.graph());
      step.fits = twin.apply(step.batch);
    }
    script.push_back(std::move(step));
  }
  return script;
}

}  // namespace freshet
