#include "freshet/actions.h"

namespace freshet::sdk::actions {
namespace {

Json with_values(Json action, Json fields, Json links) {
  if (!fields.is_null()) action.set("fields", std::move(fields));
  if (!links.is_null()) action.set("links", std::move(links));
  return action;
}

}  // namespace

Json create(std::string_view node, std::string_view type, Json fields, Json links) {
  return with_values(action(node, "create").set("type", type), std::move(fields), std::move(links));
}

Json put(std::string_view node, std::string_view type, Json fields, Json links) {
  return with_values(action(node, "put").set("type", type), std::move(fields), std::move(links));
}

Json update(std::string_view node, Json version, Json fields, Json links) {
  return with_values(action(node, "update").set("version", std::move(version)), std::move(fields),
                     std::move(links));
}

Json link(std::string_view node, std::string_view name, Json to) {
  return action(node, "link").set("link", name).set("to", std::move(to));
}

Json unlink(std::string_view node, std::string_view name, Json to) {
  return action(node, "unlink").set("link", name).set("to", std::move(to));
}

Json remove(std::string_view node, Json version) {
  return action(node, "delete").set("version", std::move(version));
}

Json action(std::string_view node, std::string_view name, Json payload) {
  Json json = {{"do", name}, {"node", node}};
  if (!payload.is_null()) json.set("payload", std::move(payload));
  return json;
}

Json event(std::string_view node) { return action(node, "event"); }

}  // namespace freshet::sdk::actions
