#include "shard/transactor.h"

#include <boost/unordered/unordered_flat_set.hpp>
#include <set>

#include "base/text.h"
#include "graph/apply.h"
#include "graph/losses.h"

namespace freshet {
namespace {

// Loops are found by a scan, so those that fall due close together share one.
constexpr Duration kBetweenRetries = std::chrono::milliseconds(100);

Time retry_time(const Loop& loop) { return loop.disturbed ? Time::min() : loop.blocked_until; }

// `versions` has one for each action, and 0 where its node is gone.
std::vector<std::pair<std::string, Version>> name_versions(const Batch& batch,
                                                           std::span<const Version> versions) {
  std::vector<std::pair<std::string, Version>> named;
  named.reserve(versions.size());
  // No two nodes share a version.
  boost::unordered_flat_set<Version> seen(versions.size() > 1 ? versions.size() : 0);
  for (size_t i = 0; i < versions.size() && i < batch.actions.size(); ++i) {
    if (versions[i] != 0 && (versions.size() == 1 || seen.insert(versions[i]).second)) {
      named.emplace_back(batch.actions[i].node, versions[i]);
    }
  }
  return named;
}

std::vector<std::vector<LoopMember>> cycles_without_heir(const LoopNews& news, const Loops& loops) {
  std::set<LoopId> replaced;
  for (const LoopNews::Began& began : news.began)
    replaced.insert(began.replaces.begin(), began.replaces.end());
  std::vector<std::vector<LoopMember>> cycles;
  for (const LoopId id : news.ended) {
    if (!replaced.contains(id)) cycles.push_back(loops.all().at(id).cycle);
  }
  return cycles;
}

}  // namespace

Transactor::Transactor(ShardId shard, ShardState& state, Journal& journal,
                       const ShardOptions& options, WaveCounts& counts)
    : shard_(shard),
      state_(state),
      journal_(journal),
      options_(options),
      counts_(counts),
      frame_(FrameKind::kRound, state.last_version),
      loop_evaluations_paid_(counts.loop_evaluations) {}

Result<WriteAnswer> Transactor::write(const std::string& space, const Write& write, Time now) {
  KeyedBatch keyed;
  if (!write.key.empty()) {
    keyed = {scoped_key(space, write.key), fingerprint(write.batch)};
    if (const KeyedBatch* earlier = state_.keys.find(keyed.key)) {
      if (earlier->fingerprint != keyed.fingerprint) {
        return fail(ErrorKind::kConflict,
                    "the key {} was used for other actions; give each batch its own",
                    quote(write.key));
      }
      return WriteAnswer{view_trace(earlier->trace),
                         name_versions(write.batch, unpack_versions(earlier->versions))};
    }
  }

  auto found = state_.spaces.find(space);
  if (found == state_.spaces.end()) {
    if (const Status name = check_id(space); !name.ok()) return name.error().at("the space's name");
    auto graph = std::make_unique<Graph>(Store(state_.model.model), StaleLinks(), counts_);
    found = state_.spaces.emplace(space, Space{std::move(graph)}).first;
  }
  Result<WriteAnswer> answer = apply(space, found->second, write, std::move(keyed), now);
  if (found->second.graph->store().node_count() == 0) state_.spaces.erase(found);
  return answer;
}

Result<WriteAnswer> Transactor::apply(const std::string& name, Space& space, const Write& write,
                                      KeyedBatch keyed, Time now) {
  Graph& graph = *space.graph;
  begin(graph, now);
  if (const Status status = apply_batch(graph, name, write.batch, nodes_); !status.ok()) {
    graph.roll_back();
    return status.error();
  }
  Sealed sealed = seal(name, space, now);
  std::vector<Version> versions;
  versions.reserve(nodes_.size());
  for (const NodeRef node : nodes_) versions.push_back(graph.sealed_version(node));
  if (!keyed.key.empty()) {
    keyed.trace = sealed.trace;
    keyed.time = now;
    keyed.versions = pack_versions(versions);
    frame_.key(keyed);
  }
  FRESHET_TRY(reserve_or_undo(space, sealed));

  TraceView trace{TraceName{shard_, sealed.trace}.text()};
  const LoopNews& news = sealed.news;
  if (!news.began.empty() || !news.disturbed.empty()) {
    const Loop& loop =
        news.began.empty() ? space.loops.all().at(news.disturbed[0]) : news.began[0].loop;
    trace.state = TraceState::kBlocked;
    trace.loop = view_loop(name, loop.cycle, loop.blocked_until);
  }
  commit(space, std::move(sealed), now);
  if (!keyed.key.empty()) state_.keys.add(std::move(keyed));
  return WriteAnswer{std::move(trace), name_versions(write.batch, versions)};
}

void Transactor::begin(Graph& graph, Time now) {
  spend_on_loops(now);
  graph.rules() = {options_.loop_limits, budget_.allows(now)};
}

void Transactor::spend_on_loops(Time now) {
  const uint64_t unpaid = counts_.loop_evaluations - loop_evaluations_paid_;
  if (unpaid != 0) budget_.spend(unpaid, now);
  loop_evaluations_paid_ += unpaid;
}

Transactor::Sealed Transactor::seal(const std::string& name, Space& space, Time now) {
  Sealed sealed{frame_.mark(), state_.traces.last() + 1, state_.last_version};
  const Changes& changes = space.graph->seal(sealed.last_version);
  const Store& store = space.graph->store();
  spend_on_loops(now);
  frame_.batch({name, sealed.trace, now});
  frame_.changes(store, changes);
  for (const StaleLinks::Change& change : changes.stale) {
    frame_.stale({change.key, change.entry, change.flipped ? ++sealed.last_version : 0});
  }
  sealed.news = space.loops.news_of(changes, store, now, options_.loop_block);
  if (!sealed.news.empty()) {
    const LoopsEntry entry{sealed.news, cycles_without_heir(sealed.news, space.loops),
                           sealed.last_version + 1};
    sealed.last_version += entry.news.began.size() + entry.over.size();
    frame_.loops(entry);
  }
  return sealed;
}

Status Transactor::reserve_or_undo(Space& space, const Sealed& sealed) {
  const Status room = reserve_frame(journal_, frame_.frame());
  if (room.ok()) return {};
  frame_.rewind(sealed.mark);
  space.graph->roll_back();
  return room.error().at("nothing was applied");
}

void Transactor::commit(Space& space, Sealed sealed, Time now) {
  space.graph->commit();
  state_.last_version = space.last_change = sealed.last_version;
  if (space.graph->store().node_count() == 0) state_.last_emptied = sealed.last_version;
  state_.traces.began(sealed.trace, now);
  if (sealed.news.empty()) return;
  for (const auto& [loop, replaces] : sealed.news.began)
    first_retry_ = std::min(first_retry_, retry_time(loop));
  if (!sealed.news.disturbed.empty()) first_retry_ = std::min(first_retry_, now + kBetweenRetries);
  space.loops.apply(std::move(sealed.news), sealed.trace);
}

void Transactor::retry_loops(Time now) {
  if (now < next_retry()) return;
  // The one that has waited longest first, so that no loop takes all the budget.
  std::vector<std::tuple<Time, std::string, LoopId>> due;
  for (const auto& [name, space] : state_.spaces) {
    for (const auto& [id, loop] : space.loops.all()) {
      if (retry_time(loop) <= now) due.emplace_back(loop.blocked_until, name, id);
    }
  }
  std::sort(due.begin(), due.end());
  for (const auto& [until, name, id] : due) {
    Space& space = state_.spaces.at(name);
    // An earlier try may have reached this loop too.
    const auto loop = space.loops.all().find(id);
    if (loop != space.loops.all().end() && budget_.allows(now))
      retry(name, space, loop->second, now);
  }
  Time first = Time::max();
  for (const auto& [name, space] : state_.spaces) {
    for (const auto& [id, loop] : space.loops.all()) first = std::min(first, retry_time(loop));
  }
  first_retry_ = std::max(first, now + kBetweenRetries);
}

void Transactor::retry(const std::string& name, Space& space, const Loop& loop, Time now) {
  const std::optional<CellRef> cell = first_cell(loop, space.graph->store());
  FRESHET_CHECK(cell.has_value());
  begin(*space.graph, now);
  space.graph->retry(*cell);
  Sealed sealed = seal(name, space, now);
  if (reserve_or_undo(space, sealed).ok()) commit(space, std::move(sealed), now);
}

size_t Transactor::switch_model(const NumberedModel& next, Time now) {
  for (auto& [name, space] : state_.spaces) {
    const Losses losses = find_losses(space.graph->store(), *next.model);
    if (losses.reasons.empty()) continue;
    begin(*space.graph, now);
    discard(losses, *space.graph);
    commit(space, seal(name, space, now), now);
  }
  std::erase_if(state_.spaces,
                [](const auto& entry) { return entry.second.graph->store().node_count() == 0; });

  const size_t first_part = frame_.model(next);
  state_.model = next;
  for (auto& [name, space] : state_.spaces) {
    begin(*space.graph, now);
    space.graph->switch_model(next.model);
    commit(space, seal(name, space, now), now);
  }
  return first_part;
}

TraceView Transactor::view_trace(TraceId trace) const {
  TraceView view{TraceName{shard_, trace}.text()};
  for (const auto& [name, space] : state_.spaces) {
    if (const Loop* loop = space.loops.blocking(trace)) {
      view.state = TraceState::kBlocked;
      view.loop = view_loop(name, loop->cycle, loop->blocked_until);
    }
  }
  return view;
}

}  // namespace freshet
