#include "gateway/http/feed.h"

#include "gateway/http/render.h"
#include "gateway/http/weight.h"

namespace freshet {
namespace {

constexpr Duration kHeartbeat = std::chrono::seconds(15);

// One pull of one client's feed. The next starts only when this one's page has been written.
struct FeedPull {
  Router* router;
  std::string space;
  FeedQuery query;
  bool first = true;

  void operator()(const CallerPtr& caller) const {
    const auto use = [pull = *this](const Result<FeedAnswer>& page) {
      return page.ok() ? pull.piece(*page) : pull.failure(page.error());
    };
    router->read(space, query, on_server<FeedAnswer>(caller, use));
  }

  HttpResponse piece(const FeedAnswer& page) const {
    HttpResponse response{.content_type = "text/event-stream"};
    if (first) {
      response.body = fmt::format(": from {}\n\n", query.from.value_or(page.position));
    } else if (page.events.empty()) {
      response.body = fmt::format(": at {}\n\n", page.position);
    }
    for (const FeedEvent& event : page.events) append_event(response.body, event, space);

    FeedPull next = *this;
    next.query.from = page.position;
    next.query.wait = kHeartbeat;
    next.first = false;
    response.more = std::move(next);
    return response;
  }

  HttpResponse failure(const Error& error) const {
    HttpResponse response = problem(error);
    if (!first) response.body = "event: error\ndata: " + response.body + "\n\n";
    return response;
  }
};

}  // namespace

void serve_feed(Router& router, std::string space, FeedQuery query, const CallerPtr& caller) {
  // The headers wait for the first page, so a bad query gets its own status, and the position is
  // fixed before the client can act on having connected.
  query.wait = {};
  FeedPull{&router, std::move(space), std::move(query)}(caller);
}

}  // namespace freshet
