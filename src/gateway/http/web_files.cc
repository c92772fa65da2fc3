#include "gateway/http/web_files.h"

#include "base/text.h"

// Each file is a line "PATH SIZE", and then its bytes. web/build.sh writes it.
extern "C" const char kFreshetWebBundle[];
extern "C" const uint64_t kFreshetWebBundleSize;

namespace freshet {
namespace {

// Nothing runs or loads but our own files, and no text can become markup.
constexpr std::string_view kContentPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
    "connect-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types layout-worker";

std::string_view media_type_of(std::string_view path) {
  constexpr std::pair<std::string_view, std::string_view> kTypes[] = {
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".svg", "image/svg+xml"},
      {".woff2", "font/woff2"},
  };
  for (const auto& [ending, type] : kTypes) {
    if (path.ends_with(ending)) return type;
  }
  return "text/plain; charset=utf-8";
}

Status send_web_file(const RouteCall& call, std::string_view path, std::string_view caching) {
  for (std::string_view rest(kFreshetWebBundle, kFreshetWebBundleSize); !rest.empty();) {
    const std::string_view name = take_until(' ', rest);
    const uint64_t size = parse_whole_number(take_until('\n', rest)).value_or(0);
    if (name == path) {
      call.caller->respond({.content_type = media_type_of(path),
                            .body = std::string(rest.substr(0, size)),
                            .cache_control = caching,
                            .headers = {{"Content-Security-Policy", std::string(kContentPolicy)}}});
      return {};
    }
    rest = rest.substr(size);
  }
  return fail(ErrorKind::kUnknown, "the web app has no file {}", quote(path));
}

}  // namespace

Status get_web_page(RouteCall& call) { return send_web_file(call, "index.html", "no-store"); }

Status get_web_asset(RouteCall& call) {
  // Its name holds a hash of its content.
  return send_web_file(call, "assets/" + call.name, "max-age=31536000, immutable");
}

}  // namespace freshet
