#pragma once

#include <boost/pfr/core.hpp>
#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/bytes.h"
#include "base/clock.h"

// Plain structs as bytes, for the disk and the wire: each field in order, numbers as varints, and a
// count before a text or a list. So changing such a struct changes a format.

namespace freshet {

template <typename T>
concept PackedText = std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>;
template <typename T>
concept PackedOptional = std::is_same_v<T, std::optional<typename T::value_type>>;
template <typename T>
concept PackedList = std::is_same_v<T, std::vector<typename T::value_type>>;
template <typename T>
concept PackedMap = requires {
  typename T::mapped_type;
};

template <typename T>
void pack_into(std::string& out, const T& value) {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    put_varint(out, static_cast<uint64_t>(value));
  } else if constexpr (std::is_same_v<T, Duration>) {
    put_signed(out, value.count());
  } else if constexpr (std::is_same_v<T, Time>) {
    pack_into(out, value.time_since_epoch());
  } else if constexpr (PackedText<T>) {
    put_text(out, value);
  } else if constexpr (PackedOptional<T>) {
    pack_into(out, value.has_value());
    if (value) pack_into(out, *value);
  } else if constexpr (PackedList<T>) {
    put_varint(out, value.size());
    for (const auto& item : value) pack_into(out, item);
  } else if constexpr (PackedMap<T>) {
    put_varint(out, value.size());
    for (const auto& [key, item] : value) {
      pack_into(out, key);
      pack_into(out, item);
    }
  } else {
    boost::pfr::for_each_field(value, [&](const auto& field) { pack_into(out, field); });
  }
}

// `value` starts empty. Its views point into the reader's bytes.
template <typename T>
void unpack_from(ByteReader& in, T& value) {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    value = static_cast<T>(in.varint());
  } else if constexpr (std::is_same_v<T, Duration> || std::is_same_v<T, Time>) {
    value = T(Duration(in.signed_varint()));
  } else if constexpr (PackedText<T>) {
    value = in.text();
  } else if constexpr (PackedOptional<T>) {
    if (in.varint() != 0) unpack_from(in, value.emplace());
  } else if constexpr (PackedList<T>) {
    value.clear();
    for (size_t left = in.count(); left > 0 && in.ok(); --left) {
      unpack_from(in, value.emplace_back());
    }
  } else if constexpr (PackedMap<T>) {
    for (size_t left = in.count(); left > 0 && in.ok(); --left) {
      typename T::key_type key{};
      unpack_from(in, key);
      unpack_from(in, value[key]);
    }
  } else {
    boost::pfr::for_each_field(value, [&](auto& field) { unpack_from(in, field); });
  }
}

template <typename... Ts>
std::string packed(const Ts&... values) {
  std::string out;
  (pack_into(out, values), ...);
  return out;
}

// Whether the bytes were exactly these values.
template <typename... Ts>
[[nodiscard]] bool unpacked(std::string_view bytes, Ts&... values) {
  ByteReader in(bytes);
  (unpack_from(in, values), ...);
  return in.ok() && in.done();
}

}  // namespace freshet
