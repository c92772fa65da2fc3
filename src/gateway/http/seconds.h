#pragma once

#include <optional>

#include "base/clock.h"
#include "base/json_place.h"

namespace freshet {

// Unset for anything but a number that a double can hold.
std::optional<double> number_of(const Json& json);
Result<Duration> read_seconds(const JsonPlace& place, bool may_be_zero,
                              Duration most = std::chrono::hours(1));

}  // namespace freshet
