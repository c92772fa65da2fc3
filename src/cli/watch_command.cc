#include <thread>

#include "cli/client.h"
#include "cli/event_stream.h"
#include "cli/reply.h"
#include "cli/terminal.h"

namespace freshet {
namespace {

std::string shown_change(const Json& change) {
  std::string text = fmt::format("{} {}", printable(member(change, "type").text),
                                 printable(member(change, "id").text));
  if (is_true(member(change, "created"))) text += " created";
  if (is_true(member(change, "deleted"))) text += " deleted";
  for (const Json& field : member(change, "changed").items) {
    const Json& error = member(member(change, "errors"), field.key);
    text +=
        fmt::format(" {}={}", printable(field.key),
                    is_null(error) ? shown_value(field) : "error(" + printable(error.text) + ")");
  }
  for (const Json& link : member(change, "links").items) text += " ->" + printable(link.text);
  return text;
}

std::string shown_event(std::string_view kind, const Json& event, std::string_view here) {
  if (kind == "change") return shown_change(event);
  if (kind == "loop") {
    return (is_true(member(event, "ended")) ? "loop ended: " : "loop: ") +
           describe_loop(event, here);
  }
  return printable(fmt::format(
             "{}.{} is {} {}", member(event, "id").text, member(event, "link").text,
             is_true(member(event, "stale")) ? "behind" : "level with", member(event, "to").text)) +
         shown_space(event, here);
}

class Watcher {
 public:
  Watcher(Client& client, const WatchOptions& options)
      : client_(client), options_(options), position_(options.from) {}

  Status run() {
    while (true) {
      const Status ended = follow();
      FRESHET_TRY(failure_);
      if (printed_ == options_.count) return {};
      if (!ended.ok() && ended.error().kind != ErrorKind::kUnavailable) return ended.error();
      if (!std::exchange(is_lost_, true)) print_warning("the feed broke off; trying to resume it");
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
    }
  }

 private:
  std::string target() const {
    std::string query;
    if (position_) query += fmt::format("&from={}", *position_);
    if (!options_.type.empty()) query += "&type=" + sdk::percent_encode(options_.type);
    for (const std::string& field : options_.fields) {
      query += (&field == options_.fields.data() ? "&fields=" : ",") + sdk::percent_encode(field);
    }
    if (!query.empty()) query.front() = '?';
    return client_.space_route() + "/changes" + query;
  }

  // For as long as one connection lasts.
  Status follow() {
    constexpr std::chrono::seconds kSilenceLimit(60);  // several of the server's heartbeats
    EventStream events;
    return client_.stream({.target = target(), .timeout = kSilenceLimit},
                          [&](std::string_view piece) {
                            if (std::exchange(is_lost_, false)) print_warning("resumed");
                            events.add(piece);
                            failure_ = print_events(events);
                            if (events.position()) position_ = events.position();
                            return failure_.ok() && printed_ != options_.count;
                          });
  }

  Status print_events(EventStream& events) {
    std::string text;
    while (printed_ != options_.count) {
      const std::optional<EventStream::Event> event = events.next();
      if (!event) break;
      // The stream ends after it, and the next request is refused if the cause lasts.
      if (event->kind == "error") continue;
      FRESHET_ASSIGN(const Json* data, parser_.parse(event->data));
      text += options_.json
                  ? fmt::format(R"({{"event":"{}",{})", event->kind, event->data.substr(1))
                  : fmt::format("{} {}", member(*data, "position").text,
                                shown_event(event->kind, *data, client_.space()));
      text += '\n';
      ++printed_;
    }
    return print(text);
  }

  Client& client_;
  const WatchOptions& options_;
  std::optional<uint64_t> position_;
  uint64_t printed_ = 0;
  bool is_lost_ = false;
  Status failure_;  // on our side of the connection
  JsonParser parser_;
};

}  // namespace

Status run_watch(const Remote& remote, const WatchOptions& options) {
  FRESHET_ASSIGN(const auto client, Client::open(remote));
  return Watcher(*client, options).run();
}

}  // namespace freshet
