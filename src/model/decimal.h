#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace freshet {

__extension__ using Int128 = __int128;

// An exact number of 38 digits, 12 of them after the point. Results are rounded half to even, and
// one that does not fit is nullopt.
struct Decimal {
  static constexpr int kPlaces = 12;
  static constexpr int64_t kUnitsPerOne = 1'000'000'000'000;

  // Two words in place of an Int128, whose alignment would pad every cell and register.
  uint64_t low;
  int64_t high;

  Int128 units() const { return (static_cast<Int128>(high) << 64) | low; }

  static std::optional<Decimal> from_units(Int128 units);
  static Decimal from_integer(int64_t value);
  // Through the shortest digits that give this double, so that 0.1 is 0.1.
  static std::optional<Decimal> from_number(double value);
  // A number in JSON's syntax, exponent included.
  static std::optional<Decimal> parse(std::string_view text);

  double to_number() const;
  // Without an exponent or trailing zeros.
  void append_to(std::string& out) const;

  bool operator==(const Decimal&) const = default;
};

std::optional<Decimal> add(Decimal a, Decimal b);
std::optional<Decimal> subtract(Decimal a, Decimal b);
std::optional<Decimal> multiply(Decimal a, Decimal b);
// `b` is not zero.
std::optional<Decimal> divide(Decimal a, Decimal b);

}  // namespace freshet
