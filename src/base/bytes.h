#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

namespace freshet {

static_assert(std::endian::native == std::endian::little, "stored formats are little-endian");

template <typename T>
void put_fixed(std::string& out, T value) {
  static_assert(std::is_trivially_copyable_v<T>);
  char bytes[sizeof value];
  std::memcpy(bytes, &value, sizeof value);
  out.append(bytes, sizeof value);
}

// Seven bits a byte, lowest first; the top bit says that more follow.
inline void put_varint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

inline void put_signed(std::string& out, int64_t value) {
  put_varint(out, (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63));
}

inline void put_text(std::string& out, std::string_view text) {
  put_varint(out, text.size());
  out.append(text);
}

// Reads what the put_ functions wrote. A read past the end gives zero and clears ok() for good,
// so a caller checks once after a group of reads.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  bool done() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  void reject() {
    ok_ = false;
    rest_ = {};
  }

  std::string_view bytes(size_t size) {
    if (size > rest_.size()) {
      reject();
      return {};
    }
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <typename T>
  T fixed() {
    T value{};
    if (const std::string_view taken = bytes(sizeof value); !taken.empty()) {
      std::memcpy(&value, taken.data(), sizeof value);
    }
    return value;
  }

  uint64_t varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= static_cast<uint64_t>(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    reject();
    return 0;
  }

  int64_t signed_varint() {
    const uint64_t folded = varint();
    return static_cast<int64_t>((folded >> 1) ^ (0 - (folded & 1)));
  }

  // A count of items that each take at least a byte, so that a false one cannot size a loop.
  size_t count() {
    const uint64_t value = varint();
    if (value > rest_.size()) reject();
    return ok_ ? value : 0;
  }

  std::string_view text() { return bytes(varint()); }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace freshet
