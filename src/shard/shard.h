#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "graph/read.h"
#include "shard/outbox.h"
#include "shard/tenure.h"

namespace freshet {

// Some spaces and their journal, as a state machine for one thread. A round is any number of
// requests followed by `end_round`. Each request takes effect at once, and is answered in some
// later `end_round`, when all that the answer shows is durable.
class Shard {
 public:
  // `model` is the catalog's, which the shard moves on to if its journal ends with an older one.
  Shard(ShardId id, Journal& journal, NumberedModel model, ShardOptions options);
  ~Shard();

  // It has read its journal, and is on the catalog's model.
  bool ready() const { return tenure_ && tenure_->state().model.number >= target_.number; }
  // No answer waits for the disk.
  bool idle() const { return outbox_.empty(); }

  // Also due whenever the journal announces something, and at the time that it gives. The first
  // call reads the journal. A failure means that the journal cannot be read, and is for good.
  Result<Time> end_round(Time now);

  void write(std::string space, Write write, Time now, Reply<WriteAnswer> reply);

  template <typename Query, typename Answer>
  void read(const std::string& space, const Query& query, Reply<Answer> reply) {
    serve(std::move(reply), [&]() -> Result<Answer> {
      Result<Answer> found = answer(tenure_->graph(space), query);
      if constexpr (std::is_same_v<Answer, ListAnswer>) {
        if (found.ok()) found->position = tenure_->state().last_version;
      }
      return found;
    });
  }
  void follow(std::string space, FeedQuery query, Time now, Reply<FeedAnswer> reply);
  void trace(TraceId trace, Reply<TraceView> reply);
  void spaces(Reply<std::vector<SpaceView>> reply);
  void loops(Reply<std::vector<LoopView>> reply);
  Stats stats() const;

  // Checks that the data fits, unless forced, and holds back writes until the end. Like
  // any answer this one waits for the disk, or a crash could bring back data that does not fit.
  void prepare_model(const Model& next, bool force, Reply<ModelAnswer> reply);
  // Computes the model before the catalog commits to it, so that one for which there is no memory
  // or room never becomes binding. Reads wait from here on.
  Status try_model(const NumberedModel& next, Time now);
  // The catalog has committed the model.
  void switch_model(NumberedModel next, Time now, Reply<ModelAnswer> reply);
  // It has not. After a trial, the shard reads its journal again.
  void resume(Time now);

 private:
  struct HeldWrite {
    std::string space;
    Write write;
    Reply<WriteAnswer> reply;
  };
  struct Follower {
    std::string space;
    FeedQuery query;
    Time deadline;
    Reply<FeedAnswer> reply;
  };

  template <typename Answer, typename Compute>
  void serve(Reply<Answer> reply, const Compute& compute) {
    if (!tenure_) return reply(not_loaded());
    outbox_.hold(std::move(reply), Result<Answer>(compute()));
  }

  static Error not_loaded();
  Status load(const JournalState& journal, Time now);
  void discard(const Error& cause);
  Status check_fit(const Model& next) const;
  Status catch_up(Time now);
  Time serve_followers(Time now);

  ShardId id_;
  Journal& journal_;
  ShardOptions options_;
  WaveCounts counts_;
  Stats stats_;

  std::unique_ptr<Tenure> tenure_;
  // Where a discarded tenure's records end. They must be durable before the journal is read again.
  std::optional<std::pair<Epoch, Position>> unread_;
  Outbox outbox_;
  std::vector<Follower> followers_;

  NumberedModel target_;
  size_t switch_bytes_ = 0;  // the room that the last try to reach it lacked
  bool paused_ = false;
  std::vector<HeldWrite> held_writes_;
};

}  // namespace freshet
