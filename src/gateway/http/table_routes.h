#pragma once

#include "gateway/http/routes.h"

namespace freshet {

// Exports a table.
Status get_table(RouteCall& call);
// Imports one, or only checks it.
Status post_table(RouteCall& call);

}  // namespace freshet
