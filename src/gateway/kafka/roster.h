#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "gateway/kafka/call.h"
#include "gateway/kafka/registry.h"

namespace freshet {

struct BrokerAddress {
  std::string host;
  uint16_t port = 0;
};

// The brokers that are up. It enters this one in the registry, and makes it the coordinator of all
// groups when that one is down and this has the lowest number.
class BrokerRoster {
 public:
  BrokerRoster(KafkaContext& context, KafkaRegistry& registry, BrokerAddress address);

  MemberId self() const { return self_; }
  const ClusterReport& cluster() const { return cluster_; }  // as of a moment ago
  const std::map<MemberId, BrokerAddress>& brokers() const { return brokers_; }
  // None while it is down, and no other has taken over.
  std::optional<MemberId> coordinator() const;
  // This node has been without a majority for longer than an election takes.
  bool is_stranded() const;

  // Holds a call back while this node's view may be out of date. If that lasts, it refuses the
  // call, and the client turns to another broker.
  void when_ready(const KafkaCallPtr& call, std::function<void()> serve);

 private:
  void look();
  void note(const ClusterReport& cluster);
  void enter();

  KafkaContext& context_;
  KafkaRegistry& registry_;
  BrokerAddress address_;
  MemberId self_ = 0;
  ClusterReport cluster_;
  std::map<MemberId, BrokerAddress> brokers_;
  bool ready_ = false;
  Time ready_at_;  // when it last was, or else the start
};

}  // namespace freshet
