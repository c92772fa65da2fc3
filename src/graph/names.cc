#include "graph/names.h"

#include "base/text.h"

namespace freshet {

Result<TypeId> find_type(const Model& model, std::string_view name) {
  if (const std::optional<TypeId> type = index_of(model.types, name)) return *type;
  return fail(ErrorKind::kUnfit, "the model has no type {}{}", quote(name),
              model.types.empty() ? ", nor any other: load a model first"
                                  : suggestion_among(name, model.types));
}

Result<FieldId> find_field(const Type& type, std::string_view name) {
  if (const std::optional<FieldId> field = index_of(type.fields, name)) return *field;
  return fail(
      ErrorKind::kUnfit, "the type {} has no field {}{}", type.name, quote(name),
      index_of(type.links, name) ? "; that is a link" : suggestion_among(name, type.fields));
}

Result<LinkId> find_link(const Type& type, std::string_view name) {
  if (const std::optional<LinkId> link = index_of(type.links, name)) return *link;
  return fail(
      ErrorKind::kUnfit, "the type {} has no link {}{}", type.name, quote(name),
      index_of(type.fields, name) ? "; that is a field" : suggestion_among(name, type.links));
}

Result<NodeRef> find_node(const Store& store, std::string_view id) {
  if (const std::optional<NodeRef> node = store.find(id)) return *node;
  return fail(ErrorKind::kUnknown, "there is no node {}", quote(id));
}

}  // namespace freshet
