#include "freshet/feed.h"

#include "transport.h"

namespace freshet::sdk {
namespace {

// The server says something every 15 seconds.
constexpr std::chrono::seconds kFeedSilence(40);

std::string feed_route(const Client& client, const FeedOptions& options) {
  std::string fields;
  for (const std::string& field : options.fields) fields += (fields.empty() ? "" : ",") + field;
  Route route(client.space_route() + "/changes");
  return route.with("from", options.after).with("type", options.type).with("fields", fields).text();
}

// Without `visit`, it only learns the position.
void follow_feed(const Client& client, FeedOptions& options,
                 const std::function<bool(const Event&)>& visit, const std::stop_token& stop) {
  Retry retry(client.transport(), client.transport().patience());
  Event event;
  bool wanted = true;
  bool visiting = false;  // what the visitor throws is not the feed's to retry
  const auto take = [&](std::string_view line) {
    if (line.starts_with(": from ") || line.starts_with(": at ")) {
      options.after = Json::decimal(line.substr(line.rfind(' ') + 1)).integer();
      wanted = visit != nullptr;
      if (line.starts_with(": at ")) retry.succeeded();
    } else if (line.starts_with("event: ")) {
      event.kind = line.substr(7);
    } else if (line.starts_with("data: ")) {
      event.data = Json::parse(line.substr(6));
      if (event.kind == "error") throw Problem(event.data);
      event.position = event.data["position"].integer();
      retry.succeeded();
      visiting = true;
      wanted = visit(event);
      visiting = false;
      options.after = event.position;
    }
    return wanted;
  };
  while (wanted) {
    try {
      client.transport().attempt_lines(
          {.target = feed_route(client, options), .timeout = kFeedSilence, .stop = stop}, take);
      if (wanted) throw Unreachable("the server ended the feed");
    } catch (const Error& error) {
      if (!visiting && retry.after(error, stop)) continue;
      if (!visiting && stop.stop_requested()) return;
      throw;
    }
  }
}

}  // namespace

Feed::Feed(Client client, FeedOptions options)
    : client_(std::move(client)), options_(std::move(options)) {
  if (!options_.after) follow_feed(client_, options_, nullptr, {});
}

void Feed::read(const std::function<bool(const Event&)>& visit, const std::stop_token& stop) {
  follow_feed(client_, options_, visit, stop);
}

}  // namespace freshet::sdk
