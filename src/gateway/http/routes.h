#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gateway/http/message.h"
#include "gateway/http/metrics.h"
#include "gateway/http/target.h"
#include "router/router.h"

namespace freshet {

class StreamService;

// A request that has found its route.
struct RouteCall {
  Router& router;
  StreamService* streams;  // null only in tests of other routes
  const HttpStats& stats;
  CallerPtr caller;
  HttpRequest request;
  HttpTarget target;
  // From the path.
  std::string space;
  std::string id;
  std::string name;  // the first value that is neither, such as a link's name
  std::string part;  // the second
};

// A last segment of {file} matches all the rest of a path, which may be empty or hold slashes.
struct Route {
  std::string_view method;
  std::string_view path;                     // as OpenAPI writes it: /v1/traces/{trace}
  std::vector<std::string_view> parameters;  // that the query may have
  // Sees to it that the caller gets a response, unless it fails.
  Status (*serve)(RouteCall& call);
};

// Every feature's table, in the order in which they are tried.
std::span<const Route> routes();

}  // namespace freshet
