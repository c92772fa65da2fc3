#pragma once

#include <stop_token>

#include "freshet/client.h"

namespace freshet::sdk {

struct FeedOptions {
  std::optional<uint64_t> after;  // a position; by default, the present one
  std::string type;
  std::vector<std::string> fields;
};

struct Event {
  std::string kind;  // change, stale or loop
  uint64_t position = 0;
  Json data;
};

// The changes of a client's space, each once and in order, across lost connections and restarts.
class Feed {
 public:
  // Has every change that is made after it returns.
  explicit Feed(Client client, FeedOptions options = {});

  // Until `visit` gives false, or a stop. A later call goes on from there. A position that the
  // server no longer keeps is a Problem with status 410.
  void read(const std::function<bool(const Event&)>& visit, const std::stop_token& stop = {});
  uint64_t position() const { return *options_.after; }

 private:
  Client client_;
  FeedOptions options_;
};

}  // namespace freshet::sdk
