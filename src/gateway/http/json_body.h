#pragma once

#include <optional>
#include <string_view>

#include "base/json_place.h"

namespace freshet {

// The calling thread's parser, which keeps its buffers from one body to the next.
JsonParser& shared_body_parser();

// Gives `read(place)` of the body's root. A large body's memory is given back.
template <typename Read>
auto read_body(std::string_view body, Read read) -> decltype(read(std::declval<JsonPlace>())) {
  constexpr size_t kMostSharedBytes = 2 << 20;
  if (body.empty()) return fail(ErrorKind::kMalformed, "the body is empty; it should be JSON");
  std::optional<JsonParser> own;
  JsonParser& parser = body.size() <= kMostSharedBytes ? shared_body_parser() : own.emplace();
  FRESHET_ASSIGN(const Json* root, parser.parse(body));
  return read(JsonPlace(*root));
}

// Refuses anything but a list of at most `most` items.
Status check_list(const JsonPlace& list, size_t most);

Result<uint64_t> read_whole_number(const JsonPlace& place, uint64_t least, uint64_t most);

}  // namespace freshet
