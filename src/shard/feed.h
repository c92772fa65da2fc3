#pragma once

#include <deque>
#include <string>
#include <vector>

#include "shard/frame.h"
#include "shard/messages.h"
#include "shard/trace_view.h"

namespace freshet {

// The change feed of a shard's spaces, read back from its journal.
class Feed {
 public:
  // Holds no event up to `horizon`.
  explicit Feed(Version horizon) : horizon_(horizon), durable_version_(horizon) {}

  // A part of a round's frame is in the journal, and is read by this model.
  void add(const Part& part, const ModelPtr& model);
  // Whole frames are durable up to here.
  void advance(Position end, Version last_version);
  // The journal may drop what lies before a snapshot that began here.
  void trim(Position begin, Version last_version);

  Version position() const { return durable_version_; }

  // The next events after `from`, or none, with the position that the search has reached.
  Result<FeedAnswer> read(Journal& journal, std::string_view space, const FeedQuery& query,
                          Version from) const;

 private:
  // Parts that lie together in the journal.
  struct Span {
    Position begin = 0;
    Position end = 0;
    Version last_version = 0;
    size_t bytes = 0;
    ModelPtr model;
  };

  Version horizon_;
  Version durable_version_;
  Position durable_end_ = 0;
  std::deque<Span> spans_;
};

// Refuses a filter that names what the model does not have.
Status check_feed_query(const Model& model, const FeedQuery& query);

}  // namespace freshet
