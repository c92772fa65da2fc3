#include "gateway/http/json_body.h"

#include "base/text.h"

namespace freshet {

JsonParser& shared_body_parser() {
  thread_local JsonParser parser;
  return parser;
}

Status check_list(const JsonPlace& list, size_t most) {
  if (list->form != Json::Form::kArray) return list.expected("a list");
  if (list->items.size() <= most) return {};
  return fail(ErrorKind::kTooLarge, "{}: there are {}; the limit is {}", list.path(),
              list->items.size(), most);
}

Result<uint64_t> read_whole_number(const JsonPlace& place, uint64_t least, uint64_t most) {
  const std::optional<uint64_t> number = parse_whole_number(place->text);
  if (place->form == Json::Form::kNumber && number && *number >= least && *number <= most) {
    return *number;
  }
  return place.expected(fmt::format("a whole number from {} to {}", least, most));
}

}  // namespace freshet
