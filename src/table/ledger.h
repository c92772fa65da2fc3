#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/result.h"
#include "model/expr.h"

namespace freshet {

// The nodes that exist before the tables are applied.
struct ExistingNodes {
  std::vector<size_t> count_by_type;  // empty if there are none
  // Gives each id's type, or nothing for an id that is not there.
  std::function<Result<std::vector<std::optional<TypeId>>>(std::span<const std::string_view>)> find;
};

// Every id that a set of tables mentions. It is all that is kept of them in memory.
class IdLedger {
 public:
  enum class Origin : uint8_t { kMissing, kTable, kExisting };

  struct Entry {
    TypeId type = 0;  // of a missing node, what its first mention needs
    Origin origin = Origin::kMissing;
    // The row that last claimed this id, by which a second claim in one table is caught.
    uint32_t claiming_table = 0;
    size_t claiming_line = 0;
  };

  // A row makes this node.
  void define(std::string_view id, TypeId type);
  // A link needs this node.
  void need(std::string_view id, TypeId type);

  // Asks about the ids for which the answer can matter.
  Status consult(const ExistingNodes& existing);

  Entry* find(std::string_view id);

  // No id is missing, made twice or given two types, so the check need not look each one up.
  bool is_in_order() const { return missing_ == 0 && !any_clash_; }

 private:
  Entry& entry(std::string_view id, TypeId type);
  void establish(Entry& known, TypeId type, Origin origin);

  size_t missing_ = 0;
  bool any_clash_ = false;
  Arena ids_;
  boost::unordered_flat_map<std::string_view, Entry, std::hash<std::string_view>> entries_;
};

}  // namespace freshet
