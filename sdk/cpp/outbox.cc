#include "outbox.h"

#include <algorithm>

#include "bytes.h"
#include "freshet/json.h"

namespace freshet::sdk {
namespace {

// The server reads a body of up to 128 KiB without handing it to another thread.
constexpr size_t kBatchBytes = 112 << 10;
constexpr std::string_view kBatchTail = "]}";

// Goes on from a member's name, whose closing quote is still to come.
void append_bytes(std::string& out, std::string_view bytes) {
  if (is_plain(bytes)) {
    out.append("\":\"").append(bytes) += '"';
  } else if (is_utf8(bytes)) {
    append_quoted(out += "\":", bytes);
  } else {
    append_quoted(out += "_base64\":", to_base64(bytes));
  }
}

void append_headers(std::string& out, std::span<const Header> headers) {
  const bool text = std::ranges::all_of(headers, is_utf8, &Header::value);
  out += text ? ",\"headers\":{" : ",\"headers_base64\":{";
  for (const Header& header : headers) {
    append_quoted(out, header.name);
    append_quoted(out += ':', text ? std::string(header.value) : to_base64(header.value));
    out += ',';
  }
  out.back() = '}';
}

}  // namespace

Outbox::Outbox(std::string_view producer, uint32_t partition)
    : head_(Json{{"producer", producer}, {"partition", partition}}.dump()) {
  head_.back() = ',';
  head_ += "\"sequence\":";
}

void Outbox::add(const Message& message) {
  if (added_ < seen_) {
    sealed_ = ++added_;
    return;
  }
  const size_t before = open_.size();
  if (open_.empty()) {
    open_.append(head_).append(std::to_string(added_)).append(",\"messages\":[");
  } else {
    open_ += ',';
  }
  open_ += "{\"value";
  if (message.value) {
    append_bytes(open_, *message.value);
  } else {
    open_ += "\":null";
  }
  if (message.key) append_bytes(open_ += ",\"key", *message.key);
  if (!message.headers.empty()) append_headers(open_, message.headers);
  open_ += '}';
  bytes_ += open_.size() - before;
  ++added_;
  if (open_.size() >= kBatchBytes) seal();
}

void Outbox::seal() {
  // A copy fits exactly, and leaves the open buffer its room.
  batches_.push_back({added_, std::make_shared<const std::string>(open_ += kBatchTail)});
  bytes_ += kBatchTail.size();
  sealed_ = added_;
  open_.clear();
}

std::shared_ptr<const std::string> Outbox::take() {
  if (sent_ == batches_.size()) seal();
  return batches_[sent_++].body;
}

bool Outbox::confirm(uint64_t count) {
  if (count <= seen_) return false;
  seen_ = count;
  if (seen_ >= added_ && added_ > sealed_) seal();
  const size_t before = batches_.size();
  while (!batches_.empty() && batches_.front().end <= seen_) {
    bytes_ -= batches_.front().body->size();
    batches_.pop_front();
  }
  sent_ -= std::min(sent_, before - batches_.size());
  return true;
}

}  // namespace freshet::sdk
