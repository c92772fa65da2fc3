#include "agent/result_reader.h"

#include <map>

#include "base/text.h"
#include "model/action_reader.h"

namespace freshet {
namespace {

constexpr size_t kMostCheckpointsNamed = 10;

Status read_checkpoint(const JsonPlace& place, std::string& name) {
  if (place->form == Json::Form::kNull) return {};
  FRESHET_ASSIGN(name, place.text());
  if (name.size() <= kMaxKeyBytes) return {};
  return fail(ErrorKind::kTooLarge, "{}: it has {} bytes; the limit is {}", place.path(),
              name.size(), kMaxKeyBytes);
}

Status read_checked_id(const JsonPlace& place, std::string& id) {
  if (place->form == Json::Form::kNull) return {};
  FRESHET_ASSIGN(id, place.text());
  const Status valid = check_id(id);
  return valid.ok() ? valid : valid.error().at(place.path());
}

Status read_event(const JsonPlace& place, StartedOperation& started) {
  FRESHET_ASSIGN(const auto members, place.members<2>({"do", "node"}));
  if (members[1] == nullptr) return place.lacks("node");
  return read_checked_id(place[*members[1]], started.node);
}

struct Waiting {
  size_t unopened = 0;  // checkpoints before it
  std::vector<std::string_view> next;
  std::string_view before;
};

Error name_circle(const std::map<std::string_view, Waiting>& checkpoints, std::string_view start) {
  // Walking back from any stuck checkpoint ends up on a circle.
  for (size_t step = 0; step < checkpoints.size(); ++step) start = checkpoints.at(start).before;
  std::string circle = quote(start);
  std::string_view at = start;
  for (size_t named = 0; named == 0 || at != start; ++named) {
    at = checkpoints.at(at).before;
    if (named < kMostCheckpointsNamed)
      circle += (named == 0 ? " waits for " : ", which waits for ") + quote(at);
  }
  return fail(ErrorKind::kUnfit, "these checkpoints could never open: {}", circle);
}

}  // namespace

Result<StartedOperation> read_started_operation(const JsonPlace& place) {
  FRESHET_TRY(place.check_object());
  const Json* verb = place->find("do");
  if (verb == nullptr) return place.lacks("do");
  StartedOperation started;
  FRESHET_ASSIGN(started.verb, place[*verb].text());
  const bool of_link = started.verb == "link" || started.verb == "unlink";

  std::vector<Json> rest;
  for (const Json& member : place->items) {
    if (member.key == "after" || member.key == "toward") {
      FRESHET_TRY(
          read_checkpoint(place[member], member.key == "after" ? started.after : started.toward));
    } else if (member.key == "node_space" || (member.key == "space" && !of_link)) {
      FRESHET_TRY(read_checked_id(place[member], started.space));
    } else {
      rest.push_back(member);
    }
  }
  Json action = *place;
  action.items = rest;
  const JsonPlace action_place = place.holding(action);
  if (started.verb == "event") {
    FRESHET_TRY(read_event(action_place, started));
    return started;
  }
  Batch batch;
  FRESHET_TRY(read_action(action_place, false, batch));
  started.node = batch.actions[0].node;
  append_json(started.action, action);
  return started;
}

Status check_checkpoints(std::span<const StartedOperation> operations) {
  std::map<std::string_view, Waiting> checkpoints;
  for (const StartedOperation& operation : operations) {
    if (operation.after.empty() || operation.toward.empty()) continue;
    checkpoints[operation.after].next.emplace_back(operation.toward);
    ++checkpoints[operation.toward].unopened;
  }
  std::vector<std::string_view> open;
  for (const auto& [name, waiting] : checkpoints) {
    if (waiting.unopened == 0) open.push_back(name);
  }
  while (!open.empty()) {
    const std::string_view name = open.back();
    open.pop_back();
    for (const std::string_view next : checkpoints[name].next) {
      if (--checkpoints[next].unopened == 0) open.push_back(next);
    }
  }
  std::string_view stuck;
  for (const auto& [name, waiting] : checkpoints) {
    if (waiting.unopened == 0) continue;
    if (stuck.empty()) stuck = name;
    for (const std::string_view next : waiting.next) checkpoints[next].before = name;
  }
  return stuck.empty() ? Status() : name_circle(checkpoints, stuck);
}

}  // namespace freshet
