#include "stream/backplane/assembler.h"

#include <algorithm>

#include "stream/backplane/wire.h"

namespace freshet {
namespace {

constexpr size_t kKeptCapacity = 1 << 20;

// How long the message that starts `bytes` is, with its prefix, as far as can be told.
size_t framed_size(std::string_view bytes) {
  return sizeof(MessagePrefix) + ByteReader(bytes).fixed<MessagePrefix>().size;
}

void hand_over(std::string_view framed, MemberId sender, BackplaneListener& listener) {
  ByteReader reader(framed);
  const uint64_t stream = reader.fixed<MessagePrefix>().stream;
  listener.on_message(sender, stream, reader.rest());
}

}  // namespace

void MessageAssembler::feed(std::string_view bytes, MemberId sender, BackplaneListener& listener) {
  while (!bytes.empty()) {
    const size_t size = framed_size(begun_.empty() ? bytes : begun_);
    const std::string_view taken = bytes.substr(0, size - begun_.size());
    bytes.remove_prefix(taken.size());
    if (taken.size() == size) {
      hand_over(taken, sender, listener);
      continue;
    }
    if (size > begun_.capacity()) begun_.reserve(std::min(size, kMaxBackplaneMessageBytes));
    begun_.append(taken);
    if (begun_.size() == framed_size(begun_)) {
      hand_over(begun_, sender, listener);
      reset();
    }
  }
}

void MessageAssembler::reset() {
  begun_.clear();
  if (begun_.capacity() > kKeptCapacity) begun_.shrink_to_fit();
}

}  // namespace freshet
