#pragma once

#include <string_view>

#include "stream/host/service.h"

namespace freshet {

// Reads the body of PUT /v1/streams/{name}. What it leaves out stays as it is.
Result<StreamService::SettingsEdit> parse_stream_settings(std::string_view body);

}  // namespace freshet
