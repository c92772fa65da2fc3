#pragma once

#include <string>

#include "cli/client.h"
#include "model/action.h"

namespace freshet {

// The request for a batch of put, update and link actions. An update is of any version. The body
// has a key of its own, so that sending it twice applies it once.
std::string batch_body(const Batch& batch, bool create_missing);

// Posts that body and waits for its consequences. Gives the reply once its trace has ended or
// is blocked. One that stays pending for ten minutes is an error.
Result<const Json*> send_batch(Client& client, const std::string& body, JsonParser& parser);

inline bool is_blocked(const Json& reply) { return reply.find("loop") != nullptr; }

// Fails if the reply's trace has.
Status check_consequences(const Json& reply);

}  // namespace freshet
