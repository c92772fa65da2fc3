#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "gateway/kafka/codes.h"
#include "gateway/kafka/context.h"

namespace freshet {

struct ProduceReceipt {
  KafkaOutcome outcome;
  int64_t offset = -1;
  int64_t first_kept = -1;
};

struct ProduceOrder {
  PartitionId partition;
  // An idempotent producer's has its name and its 31-bit sequence. Others have no producer.
  Publication publication;
  bool level_one = false;  // or else the stream's
  Duration timeout{};
  std::function<void(const ProduceReceipt&)> done;
};

// Does for a Kafka client what our own producers do themselves: publishes, subscribes to see the
// batch, and sends it again if it does not show.
class ProduceConfirmer {
 public:
  explicit ProduceConfirmer(KafkaContext& context);

  void submit(ProduceOrder order);

 private:
  struct Pending {
    ProduceOrder order;
    Time until;
  };
  using Key = std::tuple<PartitionId, std::string, bool>;

  // One producer's batches for one partition. It lasts only while some are pending, since the
  // partition itself remembers each producer's last batches.
  struct Line {
    Key key;
    bool idempotent = false;
    PageQuery query;
    bool open = false;  // the producer's last batches are known, and the pending ones are sent
    bool reading = false;
    std::vector<ProducedBatch> seen;  // the last few
    std::optional<uint64_t> near;     // a recent sequence, unless the producer is unknown
    uint64_t first_kept = 0;
    std::list<Pending> pending;
    size_t unanswered = 0;  // calls to publish
    Time progress_at;
    Time troubled_at;  // when the partition last had a reason to show nothing
    Time sent_at;
    KafkaContext::Timer timer;
  };
  using LinePtr = std::shared_ptr<Line>;

  void read(const LinePtr& line);
  void take(const LinePtr& line, const StreamPage& page);
  void open(const LinePtr& line, const StreamPage& page);
  void admit(const LinePtr& line, Publication& publication);
  void send(const LinePtr& line, const Publication& publication);
  void check(const LinePtr& line);
  static void settle(Line& line);
  static void give_up(Line& line, const KafkaOutcome& outcome);
  // Ends a line with nothing pending, and keeps any other reading.
  void go_on(const LinePtr& line);

  KafkaContext& context_;
  std::string own_name_;  // under which it numbers the batches that have no producer
  uint64_t own_sequence_ = 0;
  std::map<Key, LinePtr> lines_;
  size_t pending_bytes_ = 0;
};

}  // namespace freshet
