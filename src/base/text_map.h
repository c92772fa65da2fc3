#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <string>
#include <string_view>

namespace freshet {

struct TextHash {
  using is_transparent = void;  // NOLINT(readability-identifier-naming)
  size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
};

// For hot paths. Its order must reach no outcome, and its values move when it grows.
template <typename T>
using TextMap = boost::unordered_flat_map<std::string, T, TextHash, std::equal_to<>>;

}  // namespace freshet
