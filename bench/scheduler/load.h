#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "router/local_router.h"
#include "shard/placement.h"

namespace freshet {

using BenchClock = std::chrono::steady_clock;

inline constexpr std::chrono::duration<double> kTrial{2};
inline constexpr const char* kRollUp = "formulas.total = 'coalesce(own, 0) + sum(children.total)'";

// The scheduler's mechanisms, switched off.
std::vector<SettingChange> no_delays();
// The first space of a family that lives on this one of two shards.
std::string space_on(ShardId shard, const std::string& family);
void for_a_trial(const std::function<void()>& step);

using Figures = std::vector<double>;  // one from each run
Figures ratios(Figures above, const Figures& below);
// The median, the least and the greatest.
std::string spread(Figures figures);

// A put of a node of type `n`.
struct Put {
  std::string id;
  uint64_t own = 0;
  std::string parent;
  std::string parent_space;
};

// A server in this process, with real threads and a real data folder that ends with it.
class BenchServer {
 public:
  BenchServer(size_t shards, const std::string& formulas,
              const std::vector<SettingChange>& settings);
  ~BenchServer();

  void send(const std::string& space, const std::vector<Put>& puts, bool until_settled,
            Reply<WriteAnswer> reply);
  TraceState write(const std::string& space, const std::vector<Put>& puts,
                   bool until_settled = false);
  double total(const std::string& space, const std::string& id);
  Stats stats();
  void wait_until_settled();

 private:
  std::string folder_;
  std::unique_ptr<Router> router_;
};

// Clients that each send their next edit as soon as the last is durable, until `stop`.
class Flood {
 public:
  using Edit = std::function<std::pair<std::string, Put>(size_t client, uint64_t count)>;

  Flood(BenchServer& server, size_t clients, Edit edit);

  // Gives how many edits were confirmed.
  uint64_t stop();

 private:
  void next(size_t client, uint64_t count);

  BenchServer& server_;
  Edit edit_;
  std::atomic<bool> stopping_ = false;
  std::atomic<size_t> running_;
  std::atomic<uint64_t> confirmed_ = 0;
};

}  // namespace freshet
