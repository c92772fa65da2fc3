#include "freshet/reader.h"

#include <deque>

#include "bytes.h"
#include "subscription.h"

namespace freshet::sdk {

class Reader::Impl {
 public:
  Impl(Client client, std::string_view stream, ReaderOptions options)
      : patience_(client.transport().patience()),
        subscription_(std::move(client), stream, std::move(options), "batches") {
    subscription_.follow({.on_status = [] { return false; }}, patience_, {});
  }

  void read(const OnMessage& on_message, const OnRetraction& on_retraction,
            const std::stop_token& stop) {
    const auto on_run = [&](simdjson::dom::element run) { return deliver(run, on_message); };
    subscription_.follow({.on_run = on_run, .on_retraction = on_retraction}, patience_, stop);
  }

  uint64_t position() { return *subscription_.position(); }

 private:
  bool deliver(simdjson::dom::element run, const OnMessage& on_message) {
    Delivery delivery{.sequence = run["partition"]["sequence"],
                      .producer = run["producer"]["id"],
                      .producer_sequence = run["producer"]["sequence"],
                      .lane = run["lane"]["id"],
                      .lane_sequence = run["lane"]["sequence"],
                      .epoch = run["epoch"],
                      .time = run["time"]};
    for (const simdjson::dom::object message : run["messages"].get_array()) {
      static_cast<Message&>(delivery) = decode(message);
      const bool wanted = on_message(delivery);
      subscription_.position() = ++delivery.sequence;
      if (!wanted) return false;
      ++delivery.producer_sequence;
      ++delivery.lane_sequence;
    }
    return true;
  }

  Message decode(simdjson::dom::object object) {
    headers_.clear();
    if (!decoded_.empty()) decoded_.clear();
    Message message;
    for (const simdjson::dom::key_value_pair member : object) {
      if (member.value.is_null()) continue;
      const bool base64 = member.key.ends_with("_base64");
      if (member.key.starts_with("value")) {
        message.value = bytes_of(member.value, base64);
      } else if (member.key.starts_with("key")) {
        message.key = bytes_of(member.value, base64);
      } else if (member.key.starts_with("headers")) {
        for (const simdjson::dom::key_value_pair header : member.value.get_object()) {
          headers_.push_back({header.key, bytes_of(header.value, base64)});
        }
      }
    }
    message.headers = headers_;
    return message;
  }

  std::string_view bytes_of(simdjson::dom::element string, bool base64) {
    const std::string_view text = string;
    return base64 ? std::string_view(decoded_.emplace_back(from_base64(text))) : text;
  }

  Seconds patience_;
  Subscription subscription_;
  // What the present message's views point into.
  std::vector<Header> headers_;
  std::deque<std::string> decoded_;
};

Reader::Reader(Client client, std::string_view stream, ReaderOptions options)
    : impl_(std::make_unique<Impl>(std::move(client), stream, std::move(options))) {}

Reader::~Reader() = default;

void Reader::read(const OnMessage& on_message, const OnRetraction& on_retraction,
                  const std::stop_token& stop) {
  impl_->read(on_message, on_retraction, stop);
}

uint64_t Reader::position() const { return impl_->position(); }

}  // namespace freshet::sdk
