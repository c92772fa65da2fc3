#include "shard/model_switch.h"

#include "base/text.h"
#include "graph/losses.h"
#include "shard/transaction.h"

namespace freshet {
namespace {

constexpr size_t kMostLossesNamed = 10;

// A transaction may end its space.
std::vector<std::string> space_names(const ShardState& state) {
  std::vector<std::string> names;
  names.reserve(state.spaces.size());
  for (const auto& [name, space] : state.spaces) names.push_back(name);
  return names;
}

}  // namespace

Status check_fit(const ShardState& state, const Model& next) {
  std::string lost;
  size_t count = 0;
  for (const auto& [name, space] : state.spaces) {
    for (const std::string& reason : find_losses(space.graph->store(), next).reasons) {
      if (++count <= kMostLossesNamed)
        lost += fmt::format("in the space {}, {}; ", quote(name), reason);
    }
  }
  if (count == 0) return {};
  return fail(
      ErrorKind::kConflict,
      "this model would lose data: {}{}to drop it, use `freshet model FILE --force` or ?force=true",
      lost, count > kMostLossesNamed ? "and more; " : "");
}

Result<Switched> switch_model(Desk& desk, const NumberedModel& next, bool binding, Time now) {
  Switched switched{desk.state.model.model};
  for (const std::string& name : space_names(desk.state)) {
    const Losses losses = find_losses(desk.state.spaces.at(name).graph->store(), *next.model);
    if (losses.empty()) continue;
    Transaction transaction(desk, name, now, Transaction::Cause::kModel);
    if (binding) transaction.gate().memory().stop();
    discard(losses, transaction.graph());
    transaction.seal();
    transaction.news().of_batch = true;
    FRESHET_TRY(transaction.commit_unchecked());
    switched.traces.push_back(transaction.trace());
  }

  switched.first_part = desk.frame.model(next);
  desk.state.model = next;
  for (const std::string& name : space_names(desk.state)) {
    Transaction transaction(desk, name, now, Transaction::Cause::kModel);
    if (binding) transaction.gate().memory().stop();
    std::vector<std::string_view> pending;
    for (const auto& [id, event] : desk.state.agenda.space(name).events) pending.emplace_back(id);
    transaction.graph().switch_model(next.model, pending);
    transaction.seal();
    if (transaction.graph().store().has_mirrors()) transaction.letters().tell_of_every_link();
    transaction.news().of_batch = true;
    FRESHET_TRY(transaction.commit_unchecked());
    switched.traces.push_back(transaction.trace());
  }
  return switched;
}

}  // namespace freshet
