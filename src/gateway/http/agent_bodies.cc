#include "gateway/http/agent_bodies.h"

#include "agent/result_reader.h"
#include "base/text.h"
#include "gateway/http/json_body.h"
#include "gateway/http/seconds.h"
#include "model/literal.h"

namespace freshet {
namespace {

constexpr size_t kMostAgentItems = 1000;
constexpr Duration kLongestPoll = std::chrono::minutes(5);

Result<LeaseBody> read_lease(const JsonPlace& body) {
  FRESHET_ASSIGN(const auto members, body.members<3>({"max", "wait", "seconds"}));
  const auto [most, wait, seconds] = members;
  LeaseBody lease;
  if (most != nullptr) {
    FRESHET_ASSIGN(lease.request.most, read_whole_number(body[*most], 1, kMostAgentItems));
  }
  if (wait != nullptr) {
    FRESHET_ASSIGN(lease.wait, read_seconds(body[*wait], true, kLongestPoll));
  }
  if (seconds != nullptr) {
    FRESHET_ASSIGN(lease.request.duration, read_seconds(body[*seconds], false));
  }
  return lease;
}

Result<AgentReport> read_leased(const JsonPlace& place, const Json* id, const Json* lease) {
  if (id == nullptr || lease == nullptr) return place.lacks(id == nullptr ? "id" : "lease");
  AgentReport report;
  FRESHET_ASSIGN(report.id, place[*id].text());
  FRESHET_ASSIGN(report.lease, place[*lease].text());
  return report;
}

Status read_written_fields(const JsonPlace& fields, AgentResult& result) {
  FRESHET_TRY(fields.check_object());
  Arena arena;
  for (const Json& item : fields->items)
    result.fields.push_back(
        {std::string(item.key), item.form, std::string(literal_of(item, arena).text)});
  return {};
}

Result<AgentReport> read_result(const JsonPlace& place) {
  // A result may repeat its operation's checkpoints, which the server knows already.
  FRESHET_ASSIGN(const auto members, place.members<7>({"id", "lease", "fields", "error",
                                                       "operations", "after", "toward"}));
  const auto [id, lease, fields, error, operations, after, toward] = members;
  FRESHET_ASSIGN(AgentReport report, read_leased(place, id, lease));
  if (error != nullptr) {
    FRESHET_ASSIGN(const std::string_view text, place[*error].text());
    report.result.error = first_bytes(text, kMaxAgentErrorBytes);
  }
  if (fields != nullptr) FRESHET_TRY(read_written_fields(place[*fields], report.result));
  if (operations == nullptr) return report;
  const JsonPlace list = place[*operations];
  FRESHET_TRY(check_list(list, kMaxStartedOperations));
  for (const Json& item : list->items) {
    FRESHET_ASSIGN(report.result.operations.emplace_back(), read_started_operation(list[item]));
  }
  return report;
}

Result<std::vector<AgentReport>> read_results(const JsonPlace& body) {
  FRESHET_ASSIGN(const auto members, body.members<1>({"results"}));
  if (members[0] == nullptr) return body.lacks("results");
  const JsonPlace list = body[*members[0]];
  FRESHET_TRY(check_list(list, kMostAgentItems));
  std::vector<AgentReport> reports;
  for (const Json& item : list->items) {
    FRESHET_ASSIGN(reports.emplace_back(), read_result(list[item]));
  }
  return reports;
}

Result<std::vector<AgentReport>> read_renewals(const JsonPlace& body) {
  FRESHET_ASSIGN(const auto members, body.members<2>({"leases", "seconds"}));
  const auto [leases, seconds] = members;
  if (leases == nullptr) return body.lacks("leases");
  Duration duration = LeaseRequest().duration;
  if (seconds != nullptr) {
    FRESHET_ASSIGN(duration, read_seconds(body[*seconds], false));
  }
  const JsonPlace list = body[*leases];
  FRESHET_TRY(check_list(list, kMostAgentItems));
  std::vector<AgentReport> reports;
  for (const Json& item : list->items) {
    const JsonPlace place = list[item];
    FRESHET_ASSIGN(const auto keys, place.members<2>({"id", "lease"}));
    FRESHET_ASSIGN(reports.emplace_back(), read_leased(place, keys[0], keys[1]));
    reports.back().renew_for = duration;
  }
  return reports;
}

}  // namespace

Result<LeaseBody> parse_lease(std::string_view body) {
  return body.empty() ? LeaseBody() : read_body(body, read_lease);
}

Result<std::vector<AgentReport>> parse_results(std::string_view body) {
  return read_body(body, read_results);
}

Result<std::vector<AgentReport>> parse_renewals(std::string_view body) {
  return read_body(body, read_renewals);
}

}  // namespace freshet
