#pragma once

#include "base/json_place.h"
#include "base/result.h"
#include "model/action.h"

namespace freshet {

// Appends one action to the batch, and copies its text there. After a failure the batch is unfit
// for use.
Status read_action(const JsonPlace& place, bool create_missing, Batch& batch);

// A batch of the one action that this JSON spells.
Result<Batch> parse_action(std::string_view text);

// What an object's "missing" member says, or `inherited` if it has none.
Result<bool> read_missing(const JsonPlace& object, const Json* missing, bool inherited);

}  // namespace freshet
