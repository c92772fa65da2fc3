#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"

// Kafka's primitive types: big-endian numbers, and texts, bytes and lists that follow their size.

namespace freshet {

// As with ByteReader, a bad read gives zero and clears ok() for good.
class KafkaReader {
 public:
  // In all lists together, since an item costs far more to serve than to send.
  static constexpr size_t kMostItems = 200'000;

  explicit KafkaReader(std::string_view bytes) : bytes_(bytes) {}

  bool ok() const { return bytes_.ok(); }
  std::string_view rest() const { return bytes_.rest(); }

  int8_t i8() { return bytes_.fixed<int8_t>(); }
  int16_t i16() { return static_cast<int16_t>(__builtin_bswap16(bytes_.fixed<uint16_t>())); }
  int32_t i32() { return static_cast<int32_t>(__builtin_bswap32(bytes_.fixed<uint32_t>())); }
  int64_t i64() { return static_cast<int64_t>(__builtin_bswap64(bytes_.fixed<uint64_t>())); }

  // Null reads as empty.
  std::string text() { return std::string(sized(i16())); }
  std::string_view bytes() { return sized(i32()); }
  std::optional<std::string> text_or_null() {
    const int16_t size = i16();
    return size < 0 ? std::nullopt : std::optional<std::string>(sized(size));
  }

  // Calls `item` to read each one. False if the list is null.
  template <typename Item>
  bool each(Item item) {
    const int32_t count = i32();
    items_ += std::max(count, 0);
    if (items_ > kMostItems) bytes_.reject();
    for (int32_t i = 0; i < count && ok(); ++i) item();
    return count >= 0;
  }

  std::vector<std::string> distinct_texts() {
    std::vector<std::string> all;
    std::set<std::string> seen;
    each([&] {
      if (const auto [place, is_new] = seen.insert(text()); is_new) all.push_back(*place);
    });
    return all;
  }

 private:
  std::string_view sized(int32_t size) { return bytes_.bytes(std::max(size, 0)); }

  ByteReader bytes_;
  size_t items_ = 0;
};

class KafkaWriter {
 public:
  explicit KafkaWriter(std::string& out) : out_(out) {}

  KafkaWriter& i8(int64_t value) { return put(static_cast<uint8_t>(value)); }
  KafkaWriter& i16(int64_t value) { return put(__builtin_bswap16(static_cast<uint16_t>(value))); }
  KafkaWriter& i32(int64_t value) { return put(__builtin_bswap32(static_cast<uint32_t>(value))); }
  KafkaWriter& i64(int64_t value) { return put(__builtin_bswap64(static_cast<uint64_t>(value))); }

  KafkaWriter& raw(std::string_view bytes) {
    out_ += bytes;
    return *this;
  }
  KafkaWriter& bytes(std::string_view bytes) { return i32(bytes.size()).raw(bytes); }
  KafkaWriter& text(std::string_view text) {
    text = text.substr(0, INT16_MAX);
    return i16(text.size()).raw(text);
  }
  // Writes null for an empty text.
  KafkaWriter& text_or_null(std::string_view value) {
    return value.empty() ? i16(-1) : text(value);
  }

  // Fills in four bytes that were written before.
  void set_i32(size_t at, int64_t value) {
    std::string number;
    KafkaWriter(number).i32(value);
    out_.replace(at, number.size(), number);
  }

 private:
  template <typename T>
  KafkaWriter& put(T value) {
    put_fixed(out_, value);
    return *this;
  }

  std::string& out_;
};

}  // namespace freshet
