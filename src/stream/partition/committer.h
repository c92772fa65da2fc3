#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "stream/partition/context.h"
#include "stream/partition/levels.h"

namespace freshet {

// A copy's subscription to its appender: rule 6 of docs/replication.md. It takes live records where
// they follow its log, and asks for older ones where they do not.
class Committer {
 public:
  Committer(StreamContext& context, PartitionLog& log, Levels& levels)
      : context_(context), log_(log), levels_(levels) {}
  ~Committer() { drop_early(); }

  // The log is a prefix of the log of the appender that it has promised.
  bool matched() const;

  void take(const RecordsHeader& header, LogRecords records);
  void take(OutlineReply reply);

  // `appender` is null unless there is a working one.
  void step(const CopyStatus* appender, NextTime& next);

 private:
  bool is_promised(Epoch epoch) const;
  bool has_room() const;
  void append(LogRecords records);
  void drop_early();

  StreamContext& context_;
  PartitionLog& log_;
  Levels& levels_;
  std::optional<Epoch> matched_in_;

  Epoch epoch_;                           // of which the rest speaks
  std::map<uint64_t, LogRecords> early_;  // live records that overtook older ones, by offset
  bool missed_some_ = false;
  std::optional<Time> behind_since_;
  std::optional<Time> asked_at_;
};

}  // namespace freshet
