#pragma once

#include "model/reader.h"

namespace freshet {

// Reads all of a type's `agent` table but `writes`, once every type has its fields and links.
Result<Agent> read_agent(const Model& model, TypeId type, const TomlEntry& entry,
                         const Reader& reader);

}  // namespace freshet
