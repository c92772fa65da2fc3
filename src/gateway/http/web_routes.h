#pragma once

#include "gateway/http/routes.h"

namespace freshet {

// The web app's files.
std::span<const Route> web_routes();

}  // namespace freshet
