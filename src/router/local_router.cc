#include "router/local_router.h"

#include <algorithm>

#include "agent/lua/script_runner.h"
#include "platform/system_clock.h"
#include "router/data_folder.h"
#include "router/gather.h"
#include "router/local_agents.h"
#include "router/memory_guard.h"
#include "router/shard_pool.h"

namespace freshet {
namespace {

constexpr size_t kMostQueuedChanges = 16;

Result<ModelPtr> load_with_scripts(std::string_view text) {
  FRESHET_ASSIGN(ModelPtr model, load_model(text));
  FRESHET_TRY(check_scripts(*model));
  return model;
}

// Every shard lists the same fields.
ModelPreview join_previews(std::vector<ModelPreview> each) {
  ModelPreview total = std::move(each[0]);
  for (const ModelPreview& more : std::span(each).subspan(1)) {
    for (size_t i = 0; i < std::min(total.recomputed.size(), more.recomputed.size()); ++i)
      total.recomputed[i].nodes += more.recomputed[i].nodes;
    total.losses.insert(total.losses.end(), more.losses.begin(), more.losses.end());
  }
  std::ranges::sort(total.losses);
  return total;
}

class LocalRouter final : public Router {
 public:
  LocalRouter(std::unique_ptr<DataFolder> folder, const LocalOptions& options)
      : folder_(std::move(folder)),
        memory_(
            {memory_capacity(), resident_bytes, [this] { janitor_.post(release_free_memory); }}),
        shards_(*folder_, clock_,
                {.snapshot_after_bytes = options.snapshot_after_bytes,
                 .feed_retention = options.feed_retention,
                 .spare_memory = [this] { return memory_.spare(clock_.now()); }},
                options.measure_pressure) {
    publish_catalog();
  }

  Status wait_until_loaded() {
    for (ShardId id = 0; id < shards_.size(); ++id) {
      const Status status = shards_[id].wait_until_loaded();
      if (!status.ok()) return status.error().at(folder_->shard_path(id));
    }
    return {};
  }

  bool ready() const override { return shards_.ready(); }

  void model(Reply<ModelPtr> reply) override { reply(published(model_)); }

  void replace_model(std::string text, bool force, Reply<ModelAnswer> reply) override {
    on_control(std::move(reply),
               [this, text = std::move(text), force] { return change_model(text, force); });
  }

  void preview_model(std::string text, Reply<ModelPreview> reply) override {
    on_control(std::move(reply), [this, text = std::move(text)]() -> Result<ModelPreview> {
      FRESHET_ASSIGN(const ModelPtr model, load_with_scripts(text));
      FRESHET_ASSIGN(auto each,
                     answers_of_all<ModelPreview>([model](Shard& shard, Time, const auto& one) {
                       shard.preview_model(*model, one);
                     }));
      return join_previews(std::move(each));
    });
  }

  void settings(Reply<Settings> reply) override { reply(published(settings_)); }

  void change_settings(std::vector<SettingChange> changes, Reply<Settings> reply) override {
    on_control(std::move(reply),
               [this, changes = std::move(changes)] { return commit_settings(changes); });
  }

  void write(std::string space, Write write, Reply<WriteAnswer> reply) override {
    ShardThread& owner = shards_.owner_of(space);
    if (!owner.has_room()) return reply(queue_full());
    if (!only_removes(write.batch)) {
      auto room = memory_.reserve(bytes_to_apply(write.batch, *published(model_)), clock_.now());
      if (room.ok()) {
        reply = [room = *std::move(room),
                 inner = std::move(reply)](Result<WriteAnswer> answer) mutable {
          room.reset();
          inner(std::move(answer));
        };
      } else if (write.key.empty()) {
        return reply(room.error());
      } else {
        write.refusal = room.error();
      }
    }
    // A task must be copyable, and a batch is not.
    owner.post(space, [space, write = std::make_shared<Write>(std::move(write)),
                       reply = std::move(reply)](Shard& shard, Time now) mutable {
      shard.write(std::move(space), std::move(*write), now, std::move(reply));
    });
  }

  void hold(std::string space, HoldRequest request, Reply<HoldAnswer> reply) override {
    forward(std::move(space), std::move(request), std::move(reply));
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
    if (!shards_[name->shard].has_room()) return reply(queue_full());
    shards_[name->shard].post([id = name->trace, reply = std::move(reply)](Shard& shard, Time) {
      shard.trace(id, reply);
    });
  }

  void spaces(Reply<std::vector<SpaceView>> reply) override {
    list_from_all(&Shard::spaces, &SpaceView::name, std::move(reply));
  }
  void loops(Reply<std::vector<LoopView>> reply) override {
    list_from_all(&Shard::loops, &LoopView::space, std::move(reply));
  }

  void hot_nodes(Reply<std::vector<HotNode>> reply) override {
    const auto hotter = [](const HotNode& a, const HotNode& b) { return a.events > b.events; };
    const auto one =
        gather_lists<HotNode>(shards_.size(), hotter, kMostHotNodesListed, std::move(reply));
    shards_.post_to_all([one](Shard& shard, Time now) { shard.hot_nodes(now, one); });
  }

  AgentRouter& agents() override { return *agents_; }

  void stats(Reply<Stats> reply) override {
    const auto total_of = [queued = shards_.queued(),
                           reply = std::move(reply)](const Result<std::vector<Stats>>& each) {
      Stats total{.queued_requests = queued};
      for (const Stats& stats : *each) total += stats;
      reply(total);
    };
    const Reply<Stats> one = gather<Stats>(shards_.size(), total_of);
    shards_.post_to_all([one](Shard& shard, Time now) { one(shard.stats(now)); });
  }

 private:
  template <typename Query, typename Answer>
  void forward(std::string space, Query query, Reply<Answer> reply) {
    ShardThread& owner = shards_.owner_of(space);
    if (!owner.has_room()) return reply(queue_full());
    owner.post(space, [space, query = std::move(query), reply = std::move(reply)](
                          Shard& shard, Time now) mutable {
      if constexpr (std::is_same_v<Query, FeedQuery>) {
        shard.follow(std::move(space), std::move(query), now, std::move(reply));
      } else if constexpr (std::is_same_v<Query, HoldRequest>) {
        shard.hold(space, query, now, std::move(reply));
      } else {
        shard.read(space, query, now, std::move(reply));
      }
    });
  }

  template <typename View>
  void list_from_all(void (Shard::*list)(Reply<std::vector<View>>), std::string View::*space,
                     Reply<std::vector<View>> reply) {
    const auto before = [space](const View& a, const View& b) { return a.*space < b.*space; };
    const auto one = gather_lists<View>(shards_.size(), before, SIZE_MAX, std::move(reply));
    shards_.post_to_all([list, one](Shard& shard, Time) { (shard.*list)(one); });
  }

  template <typename T>
  T published(const T& item) {
    const std::lock_guard lock(published_mutex_);
    return item;
  }

  template <typename Answer, typename Change>
  void on_control(Reply<Answer> reply, Change change) {
    if (queued_changes_ >= kMostQueuedChanges) return reply(queue_full());
    ++queued_changes_;
    control_.post([this, change = std::move(change), reply = std::move(reply)] {
      reply(change());
      --queued_changes_;
    });
  }

  // The rest run on the control thread, which alone may use the folder's catalog.

  void publish_catalog() {
    const Catalog& catalog = folder_->catalog();
    memory_.set_limit(catalog.settings.memory_limit);
    const std::lock_guard lock(published_mutex_);
    model_ = catalog.model.model;
    settings_ = catalog.settings;
  }

  // Calls ask(shard, now, reply) on every shard, and waits for them all.
  template <typename Answer, typename Ask>
  Result<std::vector<Answer>> answers_of_all(const Ask& ask) {
    return wait_for_answer<std::vector<Answer>>([&](Reply<std::vector<Answer>> done) {
      const Reply<Answer> one = gather<Answer>(shards_.size(), std::move(done));
      shards_.post_to_all([ask, one](Shard& shard, Time now) { ask(shard, now, one); });
    });
  }
  template <typename Answer, typename Ask>
  Status ask_all(const Ask& ask) {
    FRESHET_TRY(answers_of_all<Answer>(ask));
    return {};
  }

  Result<Settings> commit_settings(const std::vector<SettingChange>& changes) {
    Catalog next = folder_->catalog();
    FRESHET_ASSIGN(next.chosen, with_changes(next.chosen, changes));
    if (next.chosen == folder_->catalog().chosen) return next.settings;
    next.settings = settings_from(next.chosen);
    const Status committed = folder_->commit(next);
    if (folder_->catalog().chosen != next.chosen) return committed.error();
    publish_catalog();
    FRESHET_TRY(
        ask_all<bool>([settings = next.settings](Shard& shard, Time, const Reply<bool>& reply) {
          shard.configure(settings);
          reply(true);
        }));
    return next.settings;
  }

  Result<MemoryGuard::Reservation> reserve_for(const Model& next) {
    FRESHET_ASSIGN(const auto views, wait_for_answer<std::vector<SpaceView>>(
                                         [this](auto reply) { spaces(std::move(reply)); }));
    return memory_.reserve(bytes_to_switch(views, *published(model_), next), clock_.now());
  }

  // Every shard pauses writes, checks its data and computes the model; the catalog commits; and
  // every shard writes its switch.
  Result<ModelAnswer> change_model(const std::string& text, bool force) {
    FRESHET_ASSIGN(const ModelPtr model, load_with_scripts(text));
    const NumberedModel current = folder_->catalog().model;
    if (model->text == current.model->text) return ModelAnswer{current.number};

    FRESHET_ASSIGN(const MemoryGuard::Reservation room, reserve_for(*model));
    Catalog catalog = folder_->catalog();
    const NumberedModel next = catalog.model = {current.number + 1, model};
    Status status = ask_all<ModelAnswer>([model, force](Shard& shard, Time, const auto& reply) {
      shard.prepare_model(*model, force, reply);
    });
    if (status.ok()) {
      status = ask_all<bool>([next](Shard& shard, Time now, const Reply<bool>& reply) {
        const Status tried = shard.try_model(next, now);
        reply(tried.ok() ? Result<bool>(true) : tried.error());
      });
    }
    if (status.ok()) status = folder_->commit(catalog);
    if (folder_->catalog().model.number != next.number) {
      shards_.post_to_all([](Shard& shard, Time now) { shard.resume(now); });
      return status.error();
    }
    publish_catalog();
    FRESHET_TRY(ask_all<ModelAnswer>([next](Shard& shard, Time now, const auto& reply) {
      shard.switch_model(next, now, reply);
    }));
    return ModelAnswer{next.number};
  }

  // Each of these needs the ones above it until it has ended.
  std::unique_ptr<DataFolder> folder_;
  SystemClock clock_;
  WorkerThread janitor_{"janitor"};
  MemoryGuard memory_;
  std::mutex published_mutex_;
  ModelPtr model_;
  Settings settings_;
  std::atomic<size_t> queued_changes_ = 0;
  ShardPool shards_;
  std::unique_ptr<AgentRouter> agents_ =
      make_local_agents(shards_, [this] { return published(model_); });
  WorkerThread control_{"control"};
};

}  // namespace

Result<std::unique_ptr<Router>> open_local_router(const LocalOptions& options) {
  FRESHET_ASSIGN(std::unique_ptr<DataFolder> folder,
                 DataFolder::open(options.data, options.shards));
  auto router = std::make_unique<LocalRouter>(std::move(folder), options);
  FRESHET_TRY(router->wait_until_loaded());
  return std::unique_ptr<Router>(std::move(router));
}

}  // namespace freshet
