#include "stream/host/kafka_batch.h"

#include <algorithm>

#include "base/crc32c.h"
#include "stream/host/kafka_wire.h"

namespace freshet {
namespace {

constexpr size_t kBatchLengthEnd = 12;  // the offset and the length do not count in the length
constexpr size_t kBatchMagicAt = 16;
constexpr size_t kBatchChecksumEnd = 21;
constexpr size_t kBatchHeaderBytes = 61;
constexpr int8_t kBatchMagic = 2;
constexpr int32_t kNoLeaderEpoch = -1;

constexpr int kCodecBits = 0x07;
constexpr int kAppendTimeBit = 0x08;
constexpr int kTransactionBits = 0x30;

std::optional<std::string_view> read_record_bytes(ByteReader& in) {
  const int64_t size = in.signed_varint();
  if (size == -1) return std::nullopt;
  return in.bytes(size);
}

void put_record_bytes(std::string& out, std::optional<std::string_view> bytes) {
  put_signed(out, bytes ? static_cast<int64_t>(bytes->size()) : -1);
  if (bytes) out += *bytes;
}

}  // namespace

Status KafkaBatchReader::open(std::string_view batch) {
  KafkaReader in(batch);
  in.i64();
  const int64_t length = in.i32();
  in.i32();
  if (in.i8() != kBatchMagic && in.ok()) {
    return fail(ErrorKind::kUnfit, "only batches of Kafka 0.11 and later (magic 2) are taken");
  }
  if (batch.size() < kBatchHeaderBytes || length + kBatchLengthEnd != batch.size()) {
    return fail(ErrorKind::kDamaged, "{} bytes are not one batch of length {}", batch.size(),
                length);
  }
  if (static_cast<uint32_t>(in.i32()) != crc32c(batch.substr(kBatchChecksumEnd))) {
    return fail(ErrorKind::kDamaged, "the batch does not match its checksum");
  }
  const int16_t attributes = in.i16();
  const int32_t last_delta = in.i32();
  header_ = {.codec = static_cast<Compression>(attributes & kCodecBits),
             .one_time = (attributes & kAppendTimeBit) != 0,
             .transactional = (attributes & kTransactionBits) != 0,
             .base_ms = in.i64(),
             .greatest_ms = in.i64(),
             .producer = in.i64(),
             .producer_epoch = in.i16(),
             .sequence = in.i32(),
             .count = in.i32()};
  if (header_.count < 1 || last_delta != header_.count - 1) {
    return fail(ErrorKind::kUnfit, "a batch of {} records cannot end at offset {}", header_.count,
                last_delta);
  }
  const bool plain = header_.codec == Compression::kNone;
  if (!plain) FRESHET_TRY(decompress(header_.codec, in.rest(), kMaxInflatedBatchBytes, inflated_));
  records_ = ByteReader(plain ? in.rest() : inflated_);
  return {};
}

bool KafkaBatchReader::next(UserMessage& message, int64_t& time_ms) {
  if (read_ == header_.count) return false;
  ByteReader in(records_.bytes(records_.signed_varint()));
  in.bytes(1);  // attributes, of which there are none
  const auto delta = static_cast<uint64_t>(in.signed_varint());
  time_ms = header_.one_time ? header_.greatest_ms : static_cast<int64_t>(header_.base_ms + delta);
  if (in.signed_varint() != read_++) in.reject();
  message.key = read_record_bytes(in);
  message.value = read_record_bytes(in);
  const auto headers = static_cast<uint64_t>(in.signed_varint());
  if (headers > kMaxMessageHeaders) in.reject();
  message.headers.resize(in.ok() ? headers : 0);
  for (MessageHeader& header : message.headers) {
    header.name = in.bytes(in.signed_varint());
    header.value = read_record_bytes(in).value_or("");
  }
  if (!in.ok() || !in.done()) records_.reject();
  return records_.ok();
}

void append_kafka_batch(std::string& out, std::string_view batch, uint64_t offset) {
  KafkaWriter writer(out);
  writer.i64(offset).i32(batch.size() - kBatchLengthEnd).i32(kNoLeaderEpoch);
  writer.raw(batch.substr(kBatchMagicAt));
}

KafkaBatchWriter::KafkaBatchWriter(std::string& out, uint64_t offset)
    : out_(out), start_(out.size()), offset_(offset) {
  out_.append(kBatchHeaderBytes, '\0');
}

void KafkaBatchWriter::add(const UserMessage& message, int64_t time_ms) {
  if (header_.count == 0) header_.base_ms = header_.greatest_ms = time_ms;
  header_.greatest_ms = std::max(header_.greatest_ms, time_ms);
  record_.assign(1, '\0');
  put_signed(record_, static_cast<int64_t>(static_cast<uint64_t>(time_ms) - header_.base_ms));
  put_signed(record_, header_.count++);
  put_record_bytes(record_, message.key);
  put_record_bytes(record_, message.value);
  put_signed(record_, message.headers.size());
  for (const MessageHeader& header : message.headers) {
    put_record_bytes(record_, header.name);
    put_record_bytes(record_, header.value);
  }
  put_record_bytes(out_, record_);
}

void KafkaBatchWriter::finish() {
  std::string head;
  KafkaWriter writer(head);
  writer.i64(offset_).i32(out_.size() - start_ - kBatchLengthEnd).i32(kNoLeaderEpoch);
  writer.i8(kBatchMagic).i32(0).i16(0).i32(header_.count - 1);
  writer.i64(header_.base_ms).i64(header_.greatest_ms);
  writer.i64(header_.producer).i16(header_.producer_epoch).i32(header_.sequence).i32(header_.count);
  out_.replace(start_, head.size(), head);
  const size_t checked = start_ + kBatchChecksumEnd;
  KafkaWriter(out_).set_i32(checked - sizeof(uint32_t),
                            crc32c(std::string_view(out_).substr(checked)));
}

}  // namespace freshet
