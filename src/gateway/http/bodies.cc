#include "gateway/http/bodies.h"

#include "gateway/http/action_reader.h"
#include "gateway/http/json_place.h"
#include "gateway/http/message.h"

namespace freshet {
namespace {

// Small bodies share a parser and its buffers. A large one's memory is given back.
template <typename T>
Result<T> read_body(std::string_view body, Result<T> (*read)(const JsonPlace&)) {
  thread_local JsonParser shared;
  std::optional<JsonParser> own;
  JsonParser& parser = body.size() <= Caller::kLightBytes ? shared : own.emplace();
  if (body.empty()) return fail(ErrorKind::kMalformed, "the body is empty; it should be JSON");
  FRESHET_ASSIGN(const Json* root, parser.parse(body));
  return read(JsonPlace(*root));
}

Status check_list(const JsonPlace& list, size_t most) {
  if (list->form != Json::Form::kArray) return list.expected("a list");
  if (list->items.size() <= most) return {};
  return fail(ErrorKind::kTooLarge, "{}: there are {}; the limit is {}", list.path(),
              list->items.size(), most);
}

Result<std::string> read_retry_key(const JsonPlace& place) {
  FRESHET_ASSIGN(const std::string_view key, place.text());
  if (key.size() <= kMaxKeyBytes) return std::string(key);
  return fail(ErrorKind::kTooLarge, "key: it has {} bytes; the limit is {}", key.size(),
              kMaxKeyBytes);
}

// A batch is settled or blocked by the time that it is durable, so these two are only checked.
Status check_waiting(const JsonPlace& body, const Json* wait, const Json* timeout) {
  if (wait != nullptr && wait->text != "settled" && wait->text != "durable") {
    return body[*wait].expected(R"("settled" or "durable")");
  }
  if (timeout != nullptr && (timeout->form != Json::Form::kNumber || timeout->text[0] == '-')) {
    return body[*timeout].expected("seconds, as a number that is not negative");
  }
  return {};
}

Result<Write> read_write(const JsonPlace& body) {
  static constexpr std::array<std::string_view, 5> kKeys = {"actions", "key", "wait", "timeout",
                                                            "missing"};
  FRESHET_ASSIGN(const auto members, body.members(kKeys));
  const auto [actions, key, wait, timeout, missing] = members;
  if (actions == nullptr) return body.lacks("actions");
  FRESHET_TRY(check_waiting(body, wait, timeout));
  FRESHET_ASSIGN(const bool create_missing, read_missing(body, missing, false));

  Write write;
  if (key != nullptr) {
    FRESHET_ASSIGN(write.key, read_retry_key(body[*key]));
  }
  const JsonPlace list = body[*actions];
  FRESHET_TRY(check_list(list, kMaxBatchActions));
  write.batch.actions.reserve(list->items.size());
  for (const Json& item : list->items) {
    FRESHET_TRY(read_action(list[item], create_missing, write.batch));
  }
  return write;
}

Result<LookupQuery> read_lookup(const JsonPlace& body) {
  FRESHET_ASSIGN(const auto members, body.members<1>({"ids"}));
  if (members[0] == nullptr) return body.lacks("ids");
  const JsonPlace ids = body[*members[0]];
  FRESHET_TRY(check_list(ids, kMaxPage));
  LookupQuery query;
  query.ids.reserve(ids->items.size());
  for (const Json& id : ids->items) {
    if (id.form != Json::Form::kString) return ids[id].expected("text");
    query.ids.emplace_back(id.text);
  }
  return query;
}

}  // namespace

Result<Write> parse_write(std::string_view body) { return read_body(body, read_write); }

Result<LookupQuery> parse_lookup(std::string_view body) { return read_body(body, read_lookup); }

}  // namespace freshet
