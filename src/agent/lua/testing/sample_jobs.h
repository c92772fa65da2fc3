#pragma once

#include <string>

#include "agent/script.h"

namespace freshet {

// A model whose first type, of this name, has the script.
ModelPtr model_with_script(std::string_view script, std::string_view type = "risk",
                           std::string_view actions = "");

// An event on node "r", which has a value in each entered field. Its link `causes` has this many
// neighbours, "c0" and so on but last first, each with its number as `weight` and 2 as the link's
// `share`. Its link `owner` has one neighbour, which is not loaded.
ScriptJob job_with_script(std::string_view script, size_t causes = 3,
                          std::string_view type = "risk");

// The error, or the fields as "name=JSON name=JSON".
std::string summary_of(const ScriptOutcome& outcome);

}  // namespace freshet
