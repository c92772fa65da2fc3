#pragma once

#include <gmock/gmock.h>

#include "agent/lua/script_runner.h"
#include "agent/lua/testing/sample_jobs.h"

namespace freshet {

// All the runs of a test share one runner, as those of a thread do.
class ScriptFixture : public testing::Test {
 protected:
  // The body starts on line 2.
  static ScriptJob event_job(std::string_view body, size_t causes = 3) {
    return job_with_script(fmt::format("function on_event(node, neighbours, ops)\n{}\nend", body),
                           causes);
  }

  std::string run(std::string_view body) { return summary_of(runner_.run(event_job(body))); }

  // What the body returns, through tostring and with spaces between; or the error.
  std::string shown(std::string_view body) {
    const ScriptOutcome outcome =
        runner_.run(event_job(fmt::format("local all = table.pack((function() {} end)()) "
                                          "for i = 1, all.n do all[i] = tostring(all[i]) end "
                                          "return {{note = table.concat(all, ' ')}}",
                                          body)));
    return outcome.result.fields.empty() ? outcome.result.error : outcome.result.fields[0].text;
  }

  ScriptRunner runner_;
};

}  // namespace freshet
