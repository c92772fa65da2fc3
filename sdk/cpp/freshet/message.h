#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace freshet::sdk {

struct Header {
  std::string_view name;
  std::string_view value;
};

// A value, a key and a header's value may be any bytes.
struct Message {
  std::optional<std::string_view> value;
  std::optional<std::string_view> key;
  std::span<const Header> headers;
};

}  // namespace freshet::sdk
