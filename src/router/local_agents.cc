#include "router/local_agents.h"

#include <algorithm>

#include "base/text.h"
#include "router/gather.h"
#include "shard/handout.h"

namespace freshet {
namespace {

using Leased = std::vector<LeasedOperation>;

// Asks one shard after another, for as long as the lease has room.
struct LeaseTour {
  ShardPool* shards;
  LeaseRequest request;
  size_t shard;
  size_t shards_left;
  Reply<Leased> reply;
  Leased leased;

  static void go_on(const std::shared_ptr<LeaseTour>& tour) {
    const auto take = [tour](Result<Leased> more) {
      if (more.ok()) {
        tour->request.most -= more->size();
        std::ranges::move(*more, std::back_inserter(tour->leased));
      }
      if (--tour->shards_left == 0 || tour->request.most == 0 || !more.ok())
        return tour->reply(std::move(tour->leased));
      go_on(tour);
    };
    (*tour->shards)[tour->shard++ % tour->shards->size()].post(
        [tour, take](Shard& shard, Time now) { shard.lease(tour->request, now, take); });
  }
};

// Some of a request's reports, all for one shard.
struct ReportShare {
  std::vector<size_t> places;
  std::vector<AgentReport> reports;
};

class LocalAgents final : public AgentRouter {
 public:
  LocalAgents(ShardPool& shards, std::function<ModelPtr()> model)
      : shards_(shards), model_(std::move(model)) {}

  void lease(LeaseRequest request, Reply<Leased> reply) override {
    if (const Status known = check(request.agent, true); !known.ok()) return reply(known.error());
    LeaseTour::go_on(std::make_shared<LeaseTour>(
        LeaseTour{&shards_, std::move(request), leases_++, shards_.size(), std::move(reply)}));
  }

  void await_operations(std::string agent, Duration longest, Reply<bool> reply) override {
    const Reply<bool> first = [answered = std::make_shared<std::atomic<bool>>(),
                               reply = std::move(reply)](Result<bool> answer) {
      if (!answered->exchange(true)) reply(std::move(answer));
    };
    shards_.post_to_all([agent = std::move(agent), longest, first](Shard& shard, Time now) {
      shard.await_operations(agent, now + longest, first);
    });
  }

  void report(std::string agent, std::vector<AgentReport> reports,
              Reply<std::vector<ReportAnswer>> reply) override {
    if (const Status known = check(agent, true); !known.ok()) return reply(known.error());
    const auto answers = std::make_shared<std::vector<ReportAnswer>>();
    std::map<ShardId, ReportShare> shares;
    for (AgentReport& one : reports) {
      const std::optional<TraceName> name = TraceName::parse(one.id);
      const bool known = name && name->shard < shards_.size();
      answers->push_back({one.id, known ? Result(ReportState::kApplied) : lease_has_ended(one)});
      if (!known) continue;
      shares[name->shard].places.push_back(answers->size() - 1);
      shares[name->shard].reports.push_back(std::move(one));
    }
    if (shares.empty()) return reply(*answers);
    const Reply<bool> done = gather<bool>(
        shares.size(),
        [answers, reply = std::move(reply)](const auto&) { reply(std::move(*answers)); });
    for (auto& [id, share] : shares) send(shards_[id], agent, std::move(share), answers, done);
  }

  void agents(Reply<std::vector<AgentStats>> reply) override {
    using All = std::vector<AgentStats>;
    const Reply<All> one =
        gather<All>(shards_.size(), [reply = std::move(reply)](Result<std::vector<All>> each) {
          if (!each.ok()) return reply(each.error());
          All total;
          for (const All& agents : *each) add_up(total, agents);
          reply(std::move(total));
        });
    shards_.post_to_all([one](Shard& shard, Time now) { shard.agents(now, one); });
  }

  void failures(FailureQuery query, Reply<std::vector<FailureView>> reply) override {
    if (const Status known = check(query.agent, false); !known.ok()) return reply(known.error());
    const auto one = gather_lists<FailureView>(
        shards_.size(), [](const auto& a, const auto& b) { return a.id < b.id; }, query.limit,
        std::move(reply));
    shards_.post_to_all(
        [query = std::move(query), one](Shard& shard, Time) { shard.failures(query, one); });
  }

  void resolve(FailureRequest request, Reply<TraceView> reply) override {
    if (const Status known = check(request.agent, false); !known.ok()) return reply(known.error());
    if (request.id.shard >= shards_.size())
      return reply(unknown_failure(request.agent, request.id.text()));
    shards_[request.id.shard].post([request, reply = std::move(reply)](Shard& shard, Time now) {
      shard.resolve(request, now, reply);
    });
  }

  void trace_work(std::string trace, Reply<TraceWork> reply) override {
    const std::optional<TraceName> name = TraceName::parse(trace);
    if (!name || name->shard >= shards_.size()) return reply(unknown_trace(trace));
    const auto join = [reply = std::move(reply)](Result<std::vector<TraceWork>> each) {
      if (!each.ok()) return reply(each.error());
      TraceWork all;
      for (TraceWork& work : *each) {
        std::ranges::move(work.waiting, std::back_inserter(all.waiting));
        std::ranges::move(work.plans, std::back_inserter(all.plans));
      }
      std::ranges::stable_sort(all.plans, {},
                               [](const auto& started) { return started.plan.chain.generation; });
      reply(std::move(all));
    };
    const Reply<TraceWork> one = gather<TraceWork>(shards_.size(), join);
    shards_.post_to_all([id = *name, one](Shard& shard, Time) { shard.trace_work(id, one); });
  }

 private:
  Status check(const std::string& name, bool must_be_external) const {
    if (!shards_.has_room()) return queue_full();
    const ModelPtr model = model_();
    const Agent* agent = find_agent(*model, name);
    if (agent != nullptr && (agent->external || !must_be_external)) return {};
    if (agent != nullptr)
      return fail(ErrorKind::kUnknown, "{} is a script, which the server runs itself", quote(name));
    std::vector<std::string_view> names;
    for (const Type& type : model->types) {
      if (type.agent) names.emplace_back(type.agent->name);
    }
    return fail(ErrorKind::kUnknown, "the model has no agent {}{}", quote(name),
                suggestion(name, names));
  }

  // Each share fills its own places among the answers.
  static void send(ShardThread& thread, const std::string& agent, ReportShare share,
                   const std::shared_ptr<std::vector<ReportAnswer>>& answers,
                   const Reply<bool>& done) {
    const auto fill = [places = std::move(share.places), answers,
                       done](Result<std::vector<ReportAnswer>> given) {
      for (size_t i = 0; i < places.size(); ++i)
        (*answers)[places[i]].state = given.ok() ? std::move((*given)[i].state) : given.error();
      done(true);
    };
    thread.post([agent, reports = std::move(share.reports), fill](Shard& shard, Time now) {
      shard.report(agent, reports, now, fill);
    });
  }

  ShardPool& shards_;
  std::function<ModelPtr()> model_;
  std::atomic<size_t> leases_ = 0;  // each starts at the next shard, so that none is starved
};

}  // namespace

std::unique_ptr<AgentRouter> make_local_agents(ShardPool& shards, std::function<ModelPtr()> model) {
  return std::make_unique<LocalAgents>(shards, std::move(model));
}

}  // namespace freshet
