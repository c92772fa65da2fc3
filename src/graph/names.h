#pragma once

#include "base/result.h"
#include "graph/store.h"

// Finds what a client named, or says that there is no such thing and suggests the near name.

namespace freshet {

Result<TypeId> find_type(const Model& model, std::string_view name);
Result<FieldId> find_field(const Type& type, std::string_view name);
Result<LinkId> find_link(const Type& type, std::string_view name);
Result<NodeRef> find_node(const Store& store, std::string_view id);

}  // namespace freshet
