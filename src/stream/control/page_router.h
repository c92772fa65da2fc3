#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "stream/control/directory.h"
#include "stream/partition/page_server.h"

namespace freshet {

// The gateway's side of subscribing: it takes a query to a copy that is current, here or on another
// member, and to another if that one fails.
class PageRouter {
 public:
  PageRouter(StreamContext& context, const CopySet& copies, const Directory& directory,
             PageServer& pages)
      : context_(context), copies_(copies), directory_(directory), pages_(pages) {}

  void read(PageQuery query, PageServer::Done done);

  void receive_query(MemberId sender, std::string_view message);
  void receive_page(std::string_view message);

  // Some member has fallen out of touch.
  void reconsider();
  void step(NextTime& next);

 private:
  struct Errand {
    PageQuery query;
    PageServer::Done done;
    Time until;
    MemberId server = 0;  // that has been asked
    MemberId failed = 0;  // last
    std::optional<Time> failing_since;
    Time due = Time::max();
  };
  // An errand has a new key for each attempt, so that a late answer finds nothing.
  using Errands = std::map<uint64_t, Errand>;

  Errand take(Errands::iterator place);
  uint64_t keep(Errand errand, Time due);
  void attempt(Errand errand);
  Status complete(PageQuery& query) const;
  MemberId choose_server(const Errand& errand) const;
  void answered(uint64_t key, Result<StreamPage> page);
  void retry(Errand errand, Error error);
  void finish(Errand& errand, Result<StreamPage> page);

  StreamContext& context_;
  const CopySet& copies_;
  const Directory& directory_;
  PageServer& pages_;
  Errands errands_;
  std::set<std::pair<Time, uint64_t>> timers_;
  uint64_t last_key_ = context_.random() >> 1;  // an answer may be meant for an earlier run
};

}  // namespace freshet
