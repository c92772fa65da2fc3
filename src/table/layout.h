#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/model.h"

namespace freshet {

struct TableColumn {
  enum class Role : uint8_t {
    kNode,    // `id`, or `from` in a table of links
    kTarget,  // `to`
    kEntered,
    kDerived,
    kLink,
    kReverse,
  };

  std::string_view name;
  Role role = Role::kNode;
  size_t index = 0;  // in the layout
  const Field* field = nullptr;
  const Link* link = nullptr;  // of kTarget too

  bool is_key() const { return role <= Role::kTarget; }
};

// The columns that a table of one type's nodes, or of one of its links, can have.
struct TableLayout {
  ModelPtr model;
  std::string name;  // TYPE or TYPE.LINK
  TypeId type = 0;
  const Link* link = nullptr;        // set for a table of links
  std::vector<TableColumn> columns;  // keys, then fields and links in the model's order

  static Result<TableLayout> of(ModelPtr model, std::string_view name);

  size_t key_count() const { return link != nullptr ? 2 : 1; }
  const std::string& type_name() const { return model->types[type].name; }

  // The column that a header means, whatever its case and spacing, or null.
  const TableColumn* find(std::string_view header) const;
};

}  // namespace freshet
