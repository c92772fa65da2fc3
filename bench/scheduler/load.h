#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "router/local_router.h"

namespace freshet {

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
  BenchServer(size_t shards, const std::string& total_formula,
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
