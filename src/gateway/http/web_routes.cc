#include "gateway/http/web_routes.h"

namespace freshet {
namespace {

Status get_home(RouteCall& call) {
  call.caller->respond({.content_type = "text/plain; charset=utf-8",
                        .body = "This is Freshet. /v1/openapi.json describes its API.\n"
                                "Start with /v1/model, /v1/spaces or /v1/spaces/main/nodes.\n"});
  return {};
}

}  // namespace

std::span<const Route> web_routes() {
  static const Route table[] = {
      {"GET", "/", {}, get_home},
  };
  return table;
}

}  // namespace freshet
