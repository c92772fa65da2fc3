#include "stream/host/message_batch.h"

namespace freshet {
namespace {

// A message starts with one number: its value's size, and these in the bits below that.
constexpr uint64_t kHasValue = 1;
constexpr uint64_t kHasKey = 2;
constexpr uint64_t kHasHeaders = 4;
constexpr int kFlagBits = 3;

}  // namespace

size_t UserMessage::bytes() const {
  size_t total = (value ? value->size() : 0) + (key ? key->size() : 0);
  for (const MessageHeader& header : headers) total += header.name.size() + header.value.size();
  return total;
}

void append_message(std::string& payload, const UserMessage& message) {
  const std::string_view value = message.value.value_or(std::string_view());
  put_varint(payload, value.size() << kFlagBits | (message.value ? kHasValue : 0) |
                          (message.key ? kHasKey : 0) |
                          (message.headers.empty() ? 0 : kHasHeaders));
  payload += value;
  if (message.key) put_text(payload, *message.key);
  if (message.headers.empty()) return;
  put_varint(payload, message.headers.size());
  for (const MessageHeader& header : message.headers) {
    put_text(payload, header.name);
    put_text(payload, header.value);
  }
}

bool MessageBatchReader::next(UserMessage& message) {
  const uint64_t head = bytes_.varint();
  message.value.reset();
  message.key.reset();
  if ((head & kHasValue) != 0) message.value = bytes_.bytes(head >> kFlagBits);
  if ((head & kHasKey) != 0) message.key = bytes_.text();
  message.headers.resize((head & kHasHeaders) != 0 ? bytes_.count() : 0);
  for (MessageHeader& header : message.headers) {
    header.name = bytes_.text();
    header.value = bytes_.text();
  }
  return bytes_.ok();
}

}  // namespace freshet
