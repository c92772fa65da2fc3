#pragma once

#include <string_view>

#include "freshet/json.h"

// The actions of a batch, and the operations of an agent. `set` adds any other member:
//
//   link("a", "after", "b").set("missing", "create")
//
// A version is a number, a name, or "*" for any.
namespace freshet::sdk::actions {

Json create(std::string_view node, std::string_view type, Json fields = {}, Json links = {});
Json put(std::string_view node, std::string_view type, Json fields = {}, Json links = {});
Json update(std::string_view node, Json version, Json fields = {}, Json links = {});
Json link(std::string_view node, std::string_view name, Json to);
Json unlink(std::string_view node, std::string_view name, Json to);
Json remove(std::string_view node, Json version);
// One that the model declares.
Json action(std::string_view node, std::string_view name, Json payload = {});
// Wakes a node's agent. Only an agent may send it.
Json event(std::string_view node);

}  // namespace freshet::sdk::actions
