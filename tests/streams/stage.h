#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/testing/manual_executor.h"
#include "base/testing/sim_disk.h"
#include "stream/partition/copy_set.h"

namespace freshet {

// What passes from one node to another.
struct StageLink {
  struct Letter {
    Subject subject;
    std::string bytes;
  };

  bool cut = false;            // they are out of touch
  bool delayed = false;        // they are in touch, but nothing arrives
  bool drops_records = false;  // only statuses and requests arrive
  std::deque<Letter> queue;
};

// One node's real store and copy, with a clock and a disk that move only when a scenario says so.
class StageNode final : private MemberOutlet {
 public:
  static constexpr PartitionId kPartition{1, 0};
  static Identity identity_of(MemberId id) { return make_seat(id, 1 << 16); }

  explicit StageNode(MemberId node) : id(node) {}

  bool up() const { return copies != nullptr; }
  PartitionCopy* copy() const { return up() ? copies->find(kPartition) : nullptr; }

  void start();
  void stop();
  // Whether it did anything.
  bool work();
  // The payloads up to a point of its log, with spaces between.
  std::string messages(LogPoint until);

  const MemberId id;
  SimDisk disk;
  bool disk_held = false;
  Time now;
  uint64_t starts = 0;
  PartitionPlan plan;
  std::map<MemberId, StageLink> links;  // from this node
  std::unique_ptr<LogStore> store;
  std::unique_ptr<StreamContext> context;
  std::unique_ptr<CopySet> copies;

 private:
  void send(Traffic traffic, Subject subject, std::span<const MemberId> to,
            std::string_view message) override;
  size_t backlog(MemberId /*to*/, Traffic /*traffic*/) const override { return 0; }

  std::unique_ptr<ManualExecutor> executor_;
};

// The copies of one partition, with no backplane and no control stream between them. Whatever can
// happen without time passing does, and a broken promise is thrown as std::runtime_error.
class Stage {
 public:
  StageNode& node(MemberId id) { return nodes_.try_emplace(id, id).first->second; }
  std::map<MemberId, StageNode>& nodes() { return nodes_; }

  void settle();
  // Delivers what waits on a link, even if it is delayed. Whether there was anything.
  static bool pass(StageNode& from, StageNode& to);

 private:
  void check(StageNode& node);

  std::map<MemberId, StageNode> nodes_;
  std::map<Epoch, std::pair<MemberId, uint64_t>> appenders_;  // and which start of it
  LogOutline confirmed_;
  LogPoint confirmed_end_;
};

}  // namespace freshet
