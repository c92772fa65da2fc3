#include "table/header.h"

#include "base/text.h"
#include "table/spelling.h"

namespace freshet {

const TableColumn* HeaderMatcher::match(std::string_view name, size_t line) {
  const TableLayout& layout = file_.layout;
  const TableColumn* column = layout.find(name);
  if (column != nullptr && column->role == TableColumn::Role::kDerived) return nullptr;
  if (column != nullptr && column->role != TableColumn::Role::kReverse) {
    any_known_ = any_known_ || !column->is_key();
    return column;
  }

  any_unknown_ = true;
  const TablePlace place{file_.name, line, trim_spaces(name)};
  if (!report_.is_first(place, "unknown")) return nullptr;
  if (column == nullptr) {
    report_.warn(place, fmt::format("skipped, since {} has no such field or link{}", layout.name,
                                    suggestion_among(place.column, layout.columns)));
  } else {
    const Type& owner = layout.model->types[column->link->to];
    report_.warn(place, fmt::format("skipped, since it is a reverse link; fill {} of {} instead",
                                    quote(owner.links[column->link->opposite].name), owner.name));
  }
  return nullptr;
}

void HeaderMatcher::finish() {
  if (!any_unknown_ || any_known_ || file_.layout.link != nullptr) return;
  report_.warn({file_.name}, fmt::format("NO COLUMN BUT 'id' BELONGS TO {}, so no field or link "
                                         "is filled; is that the right type?",
                                         quote(file_.layout.name)));
}

}  // namespace freshet
