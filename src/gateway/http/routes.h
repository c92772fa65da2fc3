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

// A request that has found its route.
struct RouteCall {
  Router& router;
  const HttpStats& stats;
  CallerPtr caller;
  HttpRequest request;
  HttpTarget target;
  // From the path.
  std::string space;
  std::string id;
  std::string name;  // of a link, a field or a trace
};

struct Route {
  std::string_view method;
  std::string_view path;                     // as OpenAPI writes it: /v1/traces/{trace}
  std::vector<std::string_view> parameters;  // that the query may have
  // Sees to it that the caller gets a response, unless it fails.
  Status (*serve)(RouteCall& call);
};

std::span<const Route> routes();

}  // namespace freshet
