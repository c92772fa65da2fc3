#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "stream/partition/messages.h"
#include "streams/world.h"

namespace freshet {

// A message as a subscriber saw it.
struct SeenMessage {
  uint32_t producer = 0;
  uint64_t sequence = 0;
  uint64_t epoch = 0;
  Coordinate<LaneSequence> lane;

  bool operator==(const SeenMessage&) const = default;
};

// All that was sent to one partition and seen in it. It tells the world of any broken promise.
class PartitionHistory {
 public:
  PartitionHistory(StreamWorld& world, std::string stream_name, uint32_t partition_index)
      : stream(std::move(stream_name)), index(partition_index), world_(world) {}

  // A payload from which the rest of its batch can be checked.
  static std::string payload(uint32_t producer, uint64_t first, uint32_t count, size_t padding);

  // Checks a page's messages from `from` on, and gives them with their positions.
  std::vector<std::pair<uint64_t, SeenMessage>> observe(const StreamPage& page, uint64_t from,
                                                        const PageQuery& query);
  // What a subscriber saw at this position is said to be cancelled.
  void retract(uint64_t position, const SeenMessage& message);

  // Null unless it was seen at a majority, synced.
  const SeenMessage* confirmed(uint64_t position) const;
  uint64_t total_sent() const;
  void violate(const std::string& what) const;

  const std::string stream;
  const uint32_t index;
  bool has_retention = false;
  uint64_t confirmed_end = 0;
  std::map<uint32_t, uint64_t> sent;  // by producer

 private:
  void record(uint64_t position, const SeenMessage& message, bool safe);

  StreamWorld& world_;
  std::map<uint64_t, SeenMessage> confirmed_;
  std::map<std::pair<uint32_t, uint64_t>, uint64_t> positions_;    // of confirmed messages
  std::map<std::pair<uint64_t, uint64_t>, SeenMessage> by_epoch_;  // and position, at any level
  std::map<uint64_t, uint64_t> cancelled_;                         // from which position, by epoch
};

// A subscriber that wanders from member to member, and keeps what it has seen.
class SimSubscriber {
 public:
  SimSubscriber(StreamWorld& world, PartitionHistory& history, PageQuery query);

  // Asks again if its member has failed it.
  void tend();
  // It will use only this member.
  void stay_at(MemberId member) { only_ = member; }

  const PageQuery& query() const { return query_; }
  const std::map<uint64_t, SeenMessage>& seen() const { return seen_; }
  uint64_t retractions() const { return retractions_; }
  // It is at the end of all that was sent, and not on a cancelled branch.
  bool has_all() const;
  // All that it has seen and kept must have been confirmed as it saw it.
  void check_kept() const;

  std::function<void(const SeenMessage&)> on_message;
  bool stopped = false;

 private:
  void ask();
  void take(const Result<StreamPage>& page);
  void add(uint64_t position, const SeenMessage& message);

  StreamWorld& world_;
  PartitionHistory& history_;
  PageQuery query_;
  std::map<uint64_t, SeenMessage> seen_;
  uint64_t retractions_ = 0;

  MemberId only_ = 0;
  MemberId at_ = 0;  // that has its query
  uint64_t at_start_ = 0;
  Time asked_at_;
  uint64_t asks_ = 0;
};

// Sends numbered messages through any member, and again until it has seen them at a majority.
class SimProducer {
 public:
  SimProducer(StreamWorld& world, PartitionHistory& history, uint32_t id);

  void produce(uint32_t messages);
  void tend();
  bool done() const { return confirmed_ == history_.sent[id_]; }

 private:
  void send(uint64_t from);

  StreamWorld& world_;
  PartitionHistory& history_;
  uint32_t id_;
  SimSubscriber own_;
  uint64_t confirmed_ = 0;
  MemberId gateway_ = 0;
  Time resend_at_;
};

}  // namespace freshet
