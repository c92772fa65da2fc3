#pragma once

#include "base/result.h"
#include "gateway/http/json_place.h"
#include "model/action.h"

namespace freshet {

// Appends one action to the batch, and copies its text there. After a failure the batch is unfit
// for use.
Status read_action(const JsonPlace& place, bool create_missing, Batch& batch);

// What an object's "missing" member says, or `inherited` if it has none.
Result<bool> read_missing(const JsonPlace& object, const Json* missing, bool inherited);

}  // namespace freshet
