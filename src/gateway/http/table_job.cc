#include "gateway/http/table_job.h"

#include <atomic>

namespace freshet {
namespace {

std::atomic_flag& table_job_running() {
  static std::atomic_flag running;
  return running;
}

Result<HttpResponse> run_table_job(RouteCall& call, TableJob job) {
  FRESHET_ASSIGN(ModelPtr model, await_answer<ModelPtr>([&](Reply<ModelPtr> reply) {
                   call.router.model(std::move(reply));
                 }));
  FRESHET_ASSIGN(const TableLayout layout, TableLayout::of(std::move(model), call.name));
  return job(call, layout);
}

}  // namespace

Status start_table_job(RouteCall& call, TableJob job) {
  if (table_job_running().test_and_set()) {
    return fail(ErrorKind::kBusy, "another table is being imported or exported");
  }
  const CallerPtr caller = call.caller;
  caller->run(Caller::kLightBytes + 1, [job, call = std::move(call)]() mutable {
    Result<HttpResponse> response = run_table_job(call, job);
    table_job_running().clear();
    call.caller->respond(response.ok() ? *std::move(response) : problem(response.error()));
  });
  return {};
}

}  // namespace freshet
