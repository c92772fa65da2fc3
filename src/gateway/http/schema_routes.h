#pragma once

#include "gateway/http/routes.h"

// What the model and the settings declare, as JSON, for clients that build forms from it.

namespace freshet {

Status get_schema(RouteCall& call);
// Of the model in the body, which it only checks.
Status post_schema(RouteCall& call);
Status get_settings_schema(RouteCall& call);

}  // namespace freshet
