#pragma once

#include <string_view>

#include "base/result.h"
#include "shard/messages.h"

// Reads JSON request bodies. Only their shape is checked here: the shard holds them to the model.

namespace freshet {

// The batch owns its text.
Result<Write> parse_write(std::string_view body);

Result<LookupQuery> parse_lookup(std::string_view body);

}  // namespace freshet
