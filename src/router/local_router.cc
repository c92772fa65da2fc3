#include "router/local_router.h"

#include <xxhash.h>

#include <algorithm>

#include "platform/system_clock.h"
#include "router/data_folder.h"
#include "router/gather.h"
#include "router/shard_thread.h"

namespace freshet {
namespace {

constexpr size_t kMostQueuedModels = 16;

Error queue_full() { return {ErrorKind::kBusy, "too many requests are waiting"}; }

class LocalRouter final : public Router {
 public:
  explicit LocalRouter(std::unique_ptr<DataFolder> folder)
      : folder_(std::move(folder)), model_(folder_->catalog().model.model) {}

  Status start(const ShardOptions& options) {
    const Catalog& catalog = folder_->catalog();
    for (ShardId id = 0; id < catalog.shards; ++id) {
      shards_.push_back(std::make_unique<ShardThread>(id, folder_->shard_journal(id), clock_,
                                                      catalog.model, options));
    }
    for (ShardId id = 0; id < catalog.shards; ++id) {
      const Status status = shards_[id]->wait_until_loaded();
      if (!status.ok()) return status.error().at(folder_->shard_path(id));
    }
    return {};
  }

  bool ready() const override {
    return std::all_of(shards_.begin(), shards_.end(),
                       [](const auto& shard) { return shard->ready(); });
  }

  void model(Reply<ModelPtr> reply) override {
    std::unique_lock lock(model_mutex_);
    const ModelPtr model = model_;
    lock.unlock();
    reply(model);
  }

  void replace_model(std::string text, bool force, Reply<ModelAnswer> reply) override {
    if (queued_models_ >= kMostQueuedModels) return reply(queue_full());
    ++queued_models_;
    control_.post([this, text = std::move(text), force, reply = std::move(reply)] {
      reply(change_model(text, force));
      --queued_models_;
    });
  }

  void write(std::string space, Write write, Reply<WriteAnswer> reply) override {
    ShardThread& owner = owner_of(space);
    if (!owner.has_room()) return reply(queue_full());
    // A task must be copyable, and a batch is not.
    owner.post([space = std::move(space), write = std::make_shared<Write>(std::move(write)),
                reply = std::move(reply)](Shard& shard, Time now) mutable {
      shard.write(std::move(space), std::move(*write), now, std::move(reply));
    });
  }

  void read(std::string space, NodeQuery query, Reply<NodeAnswer> reply) override {
    forward(std::move(space), std::move(query), std::move(reply));
  }
  void read(std::string space, LinkQuery query, Reply<LinkAnswer> reply) override {
    forward(std::move(space), std::move(query), std::move(reply));
  }
  void read(std::string space, ListQuery query, Reply<ListAnswer> reply) override {
    forward(std::move(space), std::move(query), std::move(reply));
  }
  void read(std::string space, LookupQuery query, Reply<LookupAnswer> reply) override {
    forward(std::move(space), std::move(query), std::move(reply));
  }
  void read(std::string space, WhyQuery query, Reply<WhyAnswer> reply) override {
    forward(std::move(space), std::move(query), std::move(reply));
  }
  void read(std::string space, FeedQuery query, Reply<FeedAnswer> reply) override {
    forward(std::move(space), std::move(query), std::move(reply));
  }

  void trace(std::string trace, Reply<TraceView> reply) override {
    const std::optional<TraceName> name = TraceName::parse(trace);
    if (!name || name->shard >= shards_.size()) return reply(unknown_trace(trace));
    if (!shards_[name->shard]->has_room()) return reply(queue_full());
    shards_[name->shard]->post([id = name->trace, reply = std::move(reply)](Shard& shard, Time) {
      shard.trace(id, reply);
    });
  }

  void spaces(Reply<std::vector<SpaceView>> reply) override {
    list_from_all(&Shard::spaces, &SpaceView::name, std::move(reply));
  }
  void loops(Reply<std::vector<LoopView>> reply) override {
    list_from_all(&Shard::loops, &LoopView::space, std::move(reply));
  }

  void stats(Reply<Stats> reply) override {
    const auto add_up = [reply = std::move(reply)](const Result<std::vector<Stats>>& each) {
      Stats total;
      for (const Stats& stats : *each) total += stats;
      reply(total);
    };
    const Reply<Stats> one = gather<Stats>(shards_.size(), add_up);
    post_to_all([one](Shard& shard, Time) { one(shard.stats()); });
  }

 private:
  // Stored data depends on this rule.
  ShardThread& owner_of(std::string_view space) {
    return *shards_[XXH3_64bits(space.data(), space.size()) % shards_.size()];
  }

  void post_to_all(const ShardThread::Task& task) {
    for (const auto& shard : shards_) shard->post(task);
  }

  template <typename Query, typename Answer>
  void forward(std::string space, Query query, Reply<Answer> reply) {
    ShardThread& owner = owner_of(space);
    if (!owner.has_room()) return reply(queue_full());
    owner.post([space = std::move(space), query = std::move(query), reply = std::move(reply)](
                   Shard& shard, [[maybe_unused]] Time now) mutable {
      if constexpr (std::is_same_v<Query, FeedQuery>) {
        shard.follow(std::move(space), std::move(query), now, std::move(reply));
      } else {
        shard.read(space, query, std::move(reply));
      }
    });
  }

  template <typename View>
  void list_from_all(void (Shard::*list)(Reply<std::vector<View>>), std::string View::*space,
                     Reply<std::vector<View>> reply) {
    const auto join =
        [space, reply = std::move(reply)](const Result<std::vector<std::vector<View>>>& lists) {
          if (!lists.ok()) return reply(lists.error());
          std::vector<View> all;
          for (const std::vector<View>& views : *lists)
            all.insert(all.end(), views.begin(), views.end());
          std::stable_sort(all.begin(), all.end(),
                           [&](const View& a, const View& b) { return a.*space < b.*space; });
          reply(std::move(all));
        };
    const auto one = gather<std::vector<View>>(shards_.size(), join);
    post_to_all([list, one](Shard& shard, Time) { (shard.*list)(one); });
  }

  // On the control thread. Calls ask(shard, now, reply) on every shard, and waits for them all.
  template <typename Ask>
  Status ask_all(const Ask& ask) {
    const auto outcome = std::make_shared<std::promise<Status>>();
    std::future<Status> waited = outcome->get_future();
    const auto one = gather<ModelAnswer>(shards_.size(), [outcome](const auto& answers) {
      outcome->set_value(answers.ok() ? Status() : answers.error());
    });
    post_to_all([ask, one](Shard& shard, Time now) { ask(shard, now, one); });
    return waited.get();
  }

  // Every shard pauses writes, checks its data and computes the model; the catalog commits; and
  // every shard writes its switch.
  Result<ModelAnswer> change_model(const std::string& text, bool force) {
    FRESHET_ASSIGN(const ModelPtr model, load_model(text));
    const NumberedModel current = folder_->catalog().model;
    if (model->text == current.model->text) return ModelAnswer{current.number};

    const NumberedModel next{current.number + 1, model};
    Status status = ask_all([model, force](Shard& shard, Time, const Reply<ModelAnswer>& reply) {
      shard.prepare_model(*model, force, reply);
    });
    if (status.ok()) {
      status = ask_all([next](Shard& shard, Time now, const Reply<ModelAnswer>& reply) {
        const Status tried = shard.try_model(next, now);
        reply(tried.ok() ? Result<ModelAnswer>(ModelAnswer{}) : tried.error());
      });
    }
    if (status.ok()) status = folder_->commit({shards_.size(), next});
    if (folder_->catalog().model.number != next.number) {
      post_to_all([](Shard& shard, Time now) { shard.resume(now); });
      return status.error();
    }
    {
      const std::lock_guard lock(model_mutex_);
      model_ = model;
    }
    FRESHET_TRY(ask_all([next](Shard& shard, Time now, const Reply<ModelAnswer>& reply) {
      shard.switch_model(next, now, reply);
    }));
    return ModelAnswer{next.number};
  }

  // Each of these needs the ones above it until it has ended.
  std::unique_ptr<DataFolder> folder_;
  SystemClock clock_;
  std::mutex model_mutex_;
  ModelPtr model_;
  std::atomic<size_t> queued_models_ = 0;
  std::vector<std::unique_ptr<ShardThread>> shards_;
  WorkerThread control_{"control"};
};

}  // namespace

Result<std::unique_ptr<Router>> open_local_router(const LocalOptions& options) {
  FRESHET_ASSIGN(std::unique_ptr<DataFolder> folder,
                 DataFolder::open(options.data, options.shards));
  auto router = std::make_unique<LocalRouter>(std::move(folder));
  FRESHET_TRY(router->start({.snapshot_after_bytes = options.snapshot_after_bytes,
                             .feed_retention = options.feed_retention}));
  return std::unique_ptr<Router>(std::move(router));
}

}  // namespace freshet
