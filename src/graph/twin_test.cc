#include "graph/testing/twin.h"

#include <gtest/gtest.h>

#include "graph/testing/rig.h"
#include "graph/testing/seeds.h"
#include "graph/testing/workload.h"

namespace freshet {
namespace {

// Low, so that the twin reaches it quickly.
constexpr LoopLimits kTwinLimits{.changes = 30};

// How often the runs met each thing that they are meant to cover.
using Coverage = std::map<std::string, size_t>;

class TwinRun {
 public:
  TwinRun(uint64_t seed, Coverage& coverage)
      : workload_(seed), rig_(std::make_shared<const Model>()), coverage_(coverage) {
    rig_.graph().rules().limits = kTwinLimits;
  }

  void run() {
    change_model();
    apply(workload_.first_batch(twin_.graph()));
    for (int step = 0; step < 60 && !testing::Test::HasFailure(); ++step) {
      const uint64_t roll = workload_.below(100);
      if (roll < 5) {
        change_model();
      } else if (roll < 15) {
        try_and_roll_back(workload_.next_batch(twin_.graph()));
      } else if (roll < 40) {
        edit();
      } else {
        apply(workload_.next_batch(twin_.graph()));
      }
    }
  }

 private:
  void change_model() {
    const ModelPtr next = workload_.next_model();
    const bool force = workload_.chance(60);
    SCOPED_TRACE("on switching to\n" + next->text);
    const bool fits = twin_.switch_model(next, force);
    ASSERT_EQ(rig_.switch_model(next, force), fits);
    ++coverage_[fits ? "model changed" : "model refused"];
    compare();
  }

  void try_and_roll_back(const PlainBatch& batch) {
    SCOPED_TRACE("on rolling back\n" + describe(batch));
    coverage_["wave rolled back"] += rig_.try_apply(batch, false).ok() ? 1 : 0;
    const std::map<std::string, Version> before = versions_;
    compare();
    EXPECT_EQ(versions_, before);
  }

  void apply(const PlainBatch& batch) {
    SCOPED_TRACE("on applying\n" + describe(batch));
    const bool fits = twin_.apply(batch);
    const Status status = rig_.try_apply(batch);
    ASSERT_EQ(status.ok(), fits) << (status.ok() ? "" : status.error().message);
    ++coverage_[fits ? "batch applied" : "batch refused"];
    std::map<std::string, Version> before = versions_;
    compare();
    for (const auto& [id, version] : versions_) {
      // A link that is made and removed within a batch moves the version all the same.
      if (fits && twin_.changed(id)) {
        EXPECT_GT(version, before[id]) << id;
      } else if (!fits || (batch.size() == 1 && batch[0].links.size() <= 1)) {
        EXPECT_EQ(version, before[id]) << id;
      }
    }
  }

  void edit() {
    apply(workload_.next_edit(twin_.graph()));
    if (twin_.last().cycles != 0) return;
    EXPECT_EQ(rig_.evaluations(), twin_.woken_cells())
        << "each woken formula runs once, and no other";
    ++coverage_["evaluations counted"];
  }

  void compare() {
    rig_.graph().check_invariants();
    const ListAnswer listing = rig_.list_all();
    ASSERT_EQ(twin_.difference(listing), "") << listing.model->text;
    versions_.clear();
    for (const NodeView& node : listing.nodes) {
      versions_[node.id] = node.version;
      coverage_["field in error"] += node.errors.size();
      for (const LinkView& link : node.links) {
        coverage_["wide list"] += link.count > kMaxNarrowWidth ? 1 : 0;
        for (const NeighbourView& neighbour : link.neighbours)
          coverage_["stale link"] += neighbour.stale ? 1 : 0;
      }
    }
    coverage_["cycle solved"] += twin_.last().cycles - twin_.last().loops;
    coverage_["cycle blocked"] += twin_.last().loops;
  }

  Workload workload_;
  Rig rig_;
  Twin twin_{kTwinLimits};
  Coverage& coverage_;
  std::map<std::string, Version> versions_;
};

TEST(Twin, TheEngineAgreesWithRecomputingEverything) {
  Coverage coverage;
  for (const uint64_t seed : test_seeds(160)) {
    SCOPED_TRACE(fmt::format("FRESHET_SEED={}", seed));
    TwinRun(seed, coverage).run();
    if (HasFailure()) return;
  }
  for (const auto& [what, count] : coverage) {
    fmt::print("{:>9} {}\n", count, what);
    EXPECT_GT(count, 0) << what;
  }
  EXPECT_EQ(coverage.size(), 11);
}

}  // namespace
}  // namespace freshet
