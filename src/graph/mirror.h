#pragma once

#include <string>
#include <string_view>

// A mirror stands in for a neighbour in another space. It is a row like any other, whose values
// come by mail and are never computed. Its stored id holds a byte that no UTF-8 text has, so no
// client can name it.

namespace freshet {

inline constexpr char kMirrorByte = '\xff';

struct Address {
  std::string_view id;
  std::string_view space;  // empty for a node of the space at hand

  auto operator<=>(const Address&) const = default;
};

inline bool is_mirror(std::string_view stored_id) { return stored_id.starts_with(kMirrorByte); }

inline std::string mirror_id(std::string_view space, std::string_view id) {
  return (kMirrorByte + std::string(space) + kMirrorByte).append(id);
}

inline Address address_of(std::string_view stored_id) {
  if (!is_mirror(stored_id)) return {stored_id};
  const size_t middle = stored_id.find(kMirrorByte, 1);
  return {stored_id.substr(middle + 1), stored_id.substr(1, middle - 1)};
}

}  // namespace freshet
