#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/result.h"
#include "stream/host/compression.h"
#include "stream/host/message_batch.h"

// The payload of a batch that came from a Kafka client: its record batch (magic 2), as it came.

namespace freshet {

inline constexpr uint8_t kKafkaBatchFormat = 2;  // for MessageBatch::format
inline constexpr size_t kMaxInflatedBatchBytes = 16 << 20;

struct KafkaBatchHeader {
  Compression codec = Compression::kNone;
  bool one_time = false;  // every record has `greatest_ms`, whatever it says itself
  bool transactional = false;
  int64_t base_ms = 0;
  int64_t greatest_ms = 0;  // which some clients leave unset
  int64_t producer = -1;
  int16_t producer_epoch = -1;
  int32_t sequence = -1;
  int32_t count = 0;
};

// Its views point into the batch or into itself, so it stays where it is made.
class KafkaBatchReader {
 public:
  KafkaBatchReader() = default;
  KafkaBatchReader(const KafkaBatchReader&) = delete;
  KafkaBatchReader& operator=(const KafkaBatchReader&) = delete;

  // Checks the header and the checksum, and inflates. Fails with kDamaged, kTooLarge or kUnfit.
  Status open(std::string_view batch);

  const KafkaBatchHeader& header() const { return header_; }
  size_t inflated_bytes() const { return inflated_.size(); }

  // False at the end, or at a bad record. A header's null value reads as empty.
  bool next(UserMessage& message, int64_t& time_ms);
  // It has read just as many records as the header says, and nothing is left.
  bool ended_well() const { return records_.ok() && records_.done() && read_ == header_.count; }

 private:
  KafkaBatchHeader header_;
  std::string inflated_;
  ByteReader records_{{}};
  int32_t read_ = 0;
};

// Appends a stored batch with the offset that it was given, which the checksum does not cover.
void append_kafka_batch(std::string& out, std::string_view batch, uint64_t offset);

// Makes one uncompressed batch at the end of `out`.
class KafkaBatchWriter {
 public:
  KafkaBatchWriter(std::string& out, uint64_t offset);

  void add(const UserMessage& message, int64_t time_ms);
  void finish();

 private:
  std::string& out_;
  size_t start_;
  uint64_t offset_;
  KafkaBatchHeader header_;
  std::string record_;
};

}  // namespace freshet
