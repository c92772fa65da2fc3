#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "base/result.h"

namespace freshet {

// The bytes of a table, which is read several times over.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // Gives how many bytes it read: fewer than `into` holds only at the end.
  virtual Result<size_t> read(uint64_t offset, std::span<char> into) = 0;
};

class StringSource final : public ByteSource {
 public:
  explicit StringSource(std::string bytes) : bytes_(std::move(bytes)) {}

  Result<size_t> read(uint64_t offset, std::span<char> into) override {
    return offset < bytes_.size() ? bytes_.copy(into.data(), into.size(), offset) : 0;
  }

 private:
  std::string bytes_;
};

}  // namespace freshet
