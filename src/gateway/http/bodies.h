#pragma once

#include <string_view>
#include <vector>

#include "base/result.h"
#include "catalog/settings_table.h"
#include "shard/messages.h"

// Reads JSON request bodies. Only their shape is checked here: the shard holds them to the model.

namespace freshet {

// The batch owns its text.
Result<Write> parse_write(std::string_view body);

Result<LookupQuery> parse_lookup(std::string_view body);

// An empty body asks for a new hold of the usual length. The node's id is left to the caller.
Result<HoldRequest> parse_hold(std::string_view body);

Result<std::vector<SettingChange>> parse_settings(std::string_view body);

}  // namespace freshet
