#pragma once

#include <array>
#include <map>
#include <set>
#include <string>

#include "shard/testing/sim_server.h"

namespace freshet {

// A client's copy of the main space, kept by following the feed.
class FeedMirror {
 public:
  // Reads what is new, and lists again if its position is gone. Says how its copy differs from a
  // listing, or "".
  Result<std::string> catch_up(SimServer& server);

  size_t events() const { return events_; }
  size_t relistings() const { return relistings_; }

 private:
  struct Copy {
    std::map<std::string, std::map<std::string, std::string>> nodes;  // "version" is a field here
    std::set<std::array<std::string, 3>> stale;
  };

  static Copy copy_of(const ListAnswer& listing);
  void take(const FeedEvent& event);

  Copy copy_;
  Version position_ = 0;
  size_t events_ = 0;
  size_t relistings_ = 0;
};

}  // namespace freshet
