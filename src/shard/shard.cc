#include "shard/shard.h"

#include "base/text.h"
#include "graph/losses.h"

namespace freshet {
namespace {

// A frame this large goes to the disk without waiting for the round to end.
constexpr size_t kRoundBytes = 1 << 20;
constexpr size_t kMostLossesNamed = 10;

Error model_lacks_room() {
  return {ErrorKind::kDiskFull, "the last change of model is waiting for room on the disk"};
}

}  // namespace

Shard::Shard(ShardId id, Journal& journal, NumberedModel model, ShardOptions options)
    : id_(id), journal_(journal), options_(options), target_(std::move(model)) {}

Shard::~Shard() {
  const Error stopping{ErrorKind::kUnavailable, "the server is stopping"};
  discard(stopping);
  for (const Follower& follower : followers_) follower.reply(stopping);
  for (const HeldWrite& held : held_writes_) held.reply(stopping);
}

Error Shard::not_loaded() { return {ErrorKind::kUnavailable, "the shard is reading its journal"}; }

Result<Time> Shard::end_round(Time now) {
  const JournalState journal = journal_.state();
  if (tenure_ && journal.owned != tenure_->epoch()) {
    discard({ErrorKind::kUnavailable, "the shard has lost its journal"});
  }
  if (!tenure_) FRESHET_TRY(load(journal, now));

  Time due = Time::max();
  if (tenure_ && !ready() && !catch_up(now).ok()) due = now + std::chrono::seconds(1);
  if (tenure_) {
    if (const Status status = tenure_->end_round(now, journal.durable); !status.ok()) {
      discard(status.error());
    }
  }
  if (!tenure_) return now + std::chrono::milliseconds(10);

  if (!tenure_->on_trial()) outbox_.written_up_to(tenure_->rounds_end());
  outbox_.release(journal.durable);
  return std::min({due, serve_followers(now), tenure_->next_due()});
}

Status Shard::load(const JournalState& journal, Time now) {
  if (!journal.owned) return {};
  if (unread_ && unread_->first == *journal.owned && journal.durable < unread_->second) return {};
  Result<Recovered> recovered = recover(id_, journal_, counts_);
  // The journal may be lost again while it is being read.
  if (journal_.state().owned != journal.owned) return {};
  FRESHET_TRY(recovered);
  if (recovered->state.model.number > target_.number) {
    return fail(ErrorKind::kDamaged, "it is on model {}, but the catalog ends at model {}",
                recovered->state.model.number, target_.number);
  }
  tenure_ = std::make_unique<Tenure>(id_, journal_, *journal.owned, *std::move(recovered), options_,
                                     counts_, stats_, now);
  return {};
}

void Shard::discard(const Error& cause) {
  outbox_.fail_all(
      {ErrorKind::kUnavailable,
       cause.message +
           "; a write may or may not have been applied, so send it again with its key"});
  if (tenure_) unread_ = {tenure_->epoch(), tenure_->end()};
  tenure_.reset();
}

void Shard::write(std::string space, Write write, Time now, Reply<WriteAnswer> reply) {
  if (paused_)
    return held_writes_.push_back({std::move(space), std::move(write), std::move(reply)});
  serve(std::move(reply), [&]() -> Result<WriteAnswer> {
    if (!ready()) return model_lacks_room();
    Result<WriteAnswer> written = tenure_->transactor().write(space, write, now);
    ++(written.ok() ? stats_.batches : stats_.batches_refused);
    if (written.ok()) stats_.actions += write.batch.actions.size();
    return written;
  });
  if (tenure_ && tenure_->transactor().frame().rough_bytes() >= kRoundBytes) {
    if (const Status status = tenure_->write_frame(); !status.ok()) return discard(status.error());
    outbox_.written_up_to(tenure_->rounds_end());
  }
}

void Shard::follow(std::string space, FeedQuery query, Time now, Reply<FeedAnswer> reply) {
  if (!tenure_) return reply(not_loaded());
  const Status status = check_feed_query(*tenure_->state().model.model, query);
  if (!status.ok()) return outbox_.hold(std::move(reply), Result<FeedAnswer>(status.error()));
  if (!query.from) query.from = tenure_->feed().position();
  const Time deadline = now + query.wait;
  followers_.push_back({std::move(space), std::move(query), deadline, std::move(reply)});
}

Time Shard::serve_followers(Time now) {
  const Feed& feed = tenure_->feed();
  Time first_deadline = Time::max();
  std::vector<Follower> waiting;
  for (Follower& follower : followers_) {
    const Version from = follower.query.from.value_or(0);
    const bool quiet =
        from >= tenure_->state().last_change(follower.space) && from <= feed.position();
    Result<FeedAnswer> page = quiet ? FeedAnswer{.position = feed.position()}
                                    : feed.read(journal_, follower.space, follower.query, from);
    if (page.ok() && page->events.empty() && page->position == feed.position() &&
        now < follower.deadline) {
      follower.query.from = page->position;
      first_deadline = std::min(first_deadline, follower.deadline);
      waiting.push_back(std::move(follower));
    } else {
      follower.reply(std::move(page));
    }
  }
  followers_ = std::move(waiting);
  return first_deadline;
}

void Shard::trace(TraceId trace, Reply<TraceView> reply) {
  serve(std::move(reply), [&]() -> Result<TraceView> {
    if (!tenure_->state().traces.knows(trace)) return unknown_trace(TraceName{id_, trace}.text());
    return tenure_->transactor().view_trace(trace);
  });
}

void Shard::spaces(Reply<std::vector<SpaceView>> reply) {
  serve(std::move(reply), [&] {
    std::vector<SpaceView> views;
    for (const auto& [name, space] : tenure_->state().spaces) {
      SpaceView& view = views.emplace_back(SpaceView{name});
      const std::vector<Type>& types = space.graph->model().types;
      for (size_t type = 0; type < types.size(); ++type) {
        const size_t nodes = space.graph->store().table(static_cast<TypeId>(type)).live;
        if (nodes != 0) view.nodes_by_type.emplace_back(types[type].name, nodes);
      }
    }
    return views;
  });
}

void Shard::loops(Reply<std::vector<LoopView>> reply) {
  serve(std::move(reply), [&] {
    std::vector<LoopView> views;
    for (const auto& [name, space] : tenure_->state().spaces) {
      for (const auto& [id, loop] : space.loops.all()) {
        views.push_back(view_loop(name, loop.cycle, loop.blocked_until));
      }
    }
    return views;
  });
}

Stats Shard::stats() const {
  Stats stats = stats_;
  stats.evaluations = counts_.evaluations;
  stats.events_merged = counts_.merged;
  if (!tenure_) return stats;
  for (const auto& [name, space] : tenure_->state().spaces) {
    stats.nodes += space.graph->store().node_count();
    stats.links += space.graph->store().link_count();
    stats.loops += space.loops.all().size();
  }
  return stats;
}

void Shard::prepare_model(const Model& next, bool force, Reply<ModelAnswer> reply) {
  serve(std::move(reply), [&]() -> Result<ModelAnswer> {
    if (!ready()) return model_lacks_room();
    if (!force) FRESHET_TRY(check_fit(next));
    // Spares a disk that is plainly full the cost of a trial.
    const Frame& round = tenure_->transactor().frame().frame();
    FRESHET_TRY(journal_.reserve(round.parts.size() + 1, round.bytes() + next.text.size()));
    paused_ = true;
    return ModelAnswer{target_.number};
  });
}

Status Shard::check_fit(const Model& next) const {
  std::string lost;
  size_t count = 0;
  for (const auto& [name, space] : tenure_->state().spaces) {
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

Status Shard::try_model(const NumberedModel& next, Time now) {
  if (!ready()) return not_loaded();
  // Whatever has been answered so far shows the state before the trial.
  Status status = tenure_->write_frame();
  if (status.ok()) {
    outbox_.written_up_to(tenure_->rounds_end());
    status = tenure_->try_model(next, now, switch_bytes_);
  }
  if (!status.ok()) discard(status.error());
  return status;
}

void Shard::switch_model(NumberedModel next, Time now, Reply<ModelAnswer> reply) {
  target_ = std::move(next);
  switch_bytes_ = 0;
  if (const Status status = tenure_ ? catch_up(now) : not_loaded(); status.ok()) {
    outbox_.hold(std::move(reply), Result<ModelAnswer>({target_.number}));
  } else {
    reply(status.error().at("the model is stored, and takes effect as soon as it can"));
  }
  resume(now);
}

Status Shard::catch_up(Time now) {
  // A try that finds no room costs a reload, so the next waits until the room is there.
  if (switch_bytes_ != 0) FRESHET_TRY(journal_.reserve(switch_bytes_ / 1024 + 1, switch_bytes_));
  Status status = tenure_->on_trial() ? Status() : tenure_->try_model(target_, now, switch_bytes_);
  if (status.ok()) status = tenure_->adopt_model();
  if (!status.ok()) discard(status.error());
  return status;
}

void Shard::resume(Time now) {
  if (tenure_ && tenure_->on_trial())
    discard({ErrorKind::kUnavailable, "a change of model failed"});
  paused_ = false;
  for (HeldWrite& held : std::exchange(held_writes_, {})) {
    write(std::move(held.space), std::move(held.write), now, std::move(held.reply));
  }
}

}  // namespace freshet
