#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"

// The payload of a batch that came through our own API: its messages, end to end.

namespace freshet {

inline constexpr uint8_t kMessageBatchFormat = 1;  // for MessageBatch::format

// Of a message's value, key and headers together.
inline constexpr size_t kMaxMessageBytes = 8 << 20;
inline constexpr size_t kMaxMessageHeaders = 1000;

struct MessageHeader {
  std::string_view name;
  std::string_view value;

  bool operator==(const MessageHeader&) const = default;
};

struct UserMessage {
  std::optional<std::string_view> value;
  std::optional<std::string_view> key;
  std::vector<MessageHeader> headers;

  size_t bytes() const;
  bool operator==(const UserMessage&) const = default;
};

void append_message(std::string& payload, const UserMessage& message);

class MessageBatchReader {
 public:
  explicit MessageBatchReader(std::string_view payload) : bytes_(payload) {}

  // False at the end. The message points into the payload.
  bool next(UserMessage& message);

 private:
  ByteReader bytes_;
};

}  // namespace freshet
