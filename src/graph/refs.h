#pragma once

#include <bit>
#include <cstdint>

#include "model/expr.h"

namespace freshet {

// From a shard-wide counter, which also numbers the feed.
using Version = uint64_t;

using Row = uint32_t;     // a node's place in its type's columns
using EdgeId = uint32_t;  // one link's place in its relation's columns
using Slot = uint32_t;    // a neighbour's place in a node's list

inline constexpr uint32_t kNil = UINT32_MAX;

struct NodeRef {
  TypeId type = 0;
  Row row = 0;

  uint64_t key() const { return uint64_t{type} << 32 | row; }
  bool operator==(const NodeRef&) const = default;
};

// One field of one node.
struct CellRef {
  TypeId type = 0;
  FieldId field = 0;
  Row row = 0;

  static CellRef from_key(uint64_t key) { return std::bit_cast<CellRef>(key); }
  uint64_t key() const { return std::bit_cast<uint64_t>(*this); }
  NodeRef node() const { return {type, row}; }
  bool operator==(const CellRef&) const = default;
};

// One link between two nodes. `from` is the end that declares it.
struct EdgeRef {
  RelationId relation = 0;
  EdgeId id = 0;
  Row from = 0;
  Row to = 0;

  bool operator==(const EdgeRef&) const = default;
};

}  // namespace freshet
