#include "shard/planning.h"

#include <map>

namespace freshet {

Status check_offspring(const Desk& desk, const Chain& chain, size_t count) {
  if (count == 0 || chain.generation == 0) return {};
  const Settings& settings = desk.shard.pace.settings;
  if (chain.generation >= settings.operation_depth) {
    return fail(
        ErrorKind::kTooLarge,
        "{} operations in a row have each started the next, which is the limit operation_depth",
        chain.generation);
  }
  const auto family = desk.families.find(chain.family);
  if (count + (family != desk.families.end() ? family->second.operations : 0) <=
      settings.operation_limit)
    return {};
  return fail(
      ErrorKind::kTooLarge,
      "more than {} operations have descended from one run, which is the limit operation_limit",
      settings.operation_limit);
}

void count_offspring(Desk& desk, const Chain& chain, size_t count, Time now) {
  if (count == 0 || chain.generation == 0) return;
  Desk::Family& family = desk.families[chain.family];
  family = {family.operations + count, now};
}

Plan make_plan(const Transaction& transaction, ShardId shard, const LoopMember& author,
               std::span<const StartedOperation> started) {
  Plan plan{.node = author.id, .chain = transaction.chain()};
  Chain& chain = plan.chain;
  ++chain.distance;
  if (chain.generation++ == 0) chain.family = {shard, transaction.trace()};
  chain.trails.clear();
  if (transaction.has_trails()) chain.trails.emplace_back(transaction.lead()).push_back(author);

  std::map<std::string_view, uint32_t> numbers;
  const auto checkpoint = [&](const std::string& name) {
    if (name.empty()) return Plan::kNoCheckpoint;
    const auto [found, fresh] = numbers.emplace(name, plan.checkpoints.size());
    if (fresh) plan.checkpoints.push_back({name});
    return found->second;
  };
  for (const StartedOperation& operation : started) {
    const std::string& space = operation.space.empty() ? author.space : operation.space;
    const bool is_own_edit = space == author.space && operation.node == author.id &&
                             !operation.action.empty() && is_reserved_verb(operation.verb);
    plan.add({space, operation.node, operation.verb, operation.action, checkpoint(operation.after),
              checkpoint(operation.toward), is_own_edit});
  }
  return plan;
}

}  // namespace freshet
