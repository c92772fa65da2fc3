#pragma once

#include "gateway/http/routes.h"

namespace freshet {

// The web app's files, and the routes that spare a browser from parsing models and tables.
std::span<const Route> web_routes();

}  // namespace freshet
