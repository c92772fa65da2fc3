#pragma once

#include <atomic>
#include <map>
#include <stop_token>

#include "freshet/client.h"

namespace freshet::sdk {

struct Neighbour {
  std::string id;
  std::string space;
  std::string type;
  int64_t version = 0;
  Json fields;
  Json link;  // the link's own fields
};

// The checkpoints of an operation that an agent starts.
struct Order {
  std::string after;   // it waits until this one opens
  std::string toward;  // this one waits until it has succeeded
};

// One run of an agent on one node. It may be delivered again, under the same id.
class Operation {
 public:
  std::string id;
  std::string kind;  // event or action
  std::string name;  // of an action
  Json payload;
  std::string space;
  Node node;
  std::map<std::string, std::vector<Neighbour>> neighbours;  // by link
  int64_t attempt = 0;
  std::string trace;

  // A checkpoint that is new in this result.
  std::string checkpoint() { return "checkpoint-" + std::to_string(++checkpoints_); }
  // Adds an action or event to the result. Nothing starts unless the handler returns.
  void start(Json action, const Order& order = {});
  // Whether the lease is gone, so that the result will be dropped and the work can be cut short.
  bool lost() const { return lost_; }

 private:
  friend class Runner;

  int checkpoints_ = 0;
  std::vector<Json> started_;
  std::atomic<bool> lost_ = false;
};

struct AgentOptions {
  size_t concurrency = 1;  // threads that run the handler
  Seconds lease{30};       // how long work waits if this process dies
  // Told of what a handler throws, and of refused results. By default, standard error is.
  std::function<void(const std::string&)> log;
};

// Runs an external agent. The handler gives the node's new fields, or null for none. What it throws
// becomes the operation's error.
class Agent {
 public:
  using Handler = std::function<Json(Operation&)>;

  Agent(Client client, std::string name, Handler handler, AgentOptions options = {});

  // Works, through any outage, until a stop. It then finishes and reports what it has leased.
  void run(const std::stop_token& stop) const;
  // The same until SIGINT or SIGTERM. A second signal ends the process.
  void run_until_signal() const;

 private:
  friend class Runner;

  Client client_;
  std::string name_;
  Handler handler_;
  AgentOptions options_;
};

}  // namespace freshet::sdk
