#include "model/decimal.h"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>

#include "model/digits.h"

namespace freshet {
namespace {

__extension__ using Unsigned128 = unsigned __int128;

Unsigned128 magnitude(Int128 value) { return static_cast<Unsigned128>(value < 0 ? -value : value); }

Decimal packed(Int128 units) {
  return {static_cast<uint64_t>(units), static_cast<int64_t>(units >> 64)};
}

template <typename Unsigned>
std::optional<Decimal> rounded_quotient(const Unsigned& dividend, const Unsigned& divisor,
                                        bool negative) {
  Unsigned quotient = dividend / divisor;
  const Unsigned twice_rest = (dividend - quotient * divisor) * 2;
  if (twice_rest > divisor || (twice_rest == divisor && (quotient & 1) != 0)) ++quotient;
  if (quotient >= magnitude(power_of_ten(kMaxDigits))) return std::nullopt;
  const auto units = static_cast<Int128>(static_cast<Unsigned128>(quotient));
  return packed(negative ? -units : units);
}

// The decimal of a * b / c units.
std::optional<Decimal> scaled_product(Int128 a, Int128 b, Int128 c) {
  const bool negative = ((a < 0) != (b < 0)) != (c < 0);
  Unsigned128 product = 0;
  if (!__builtin_mul_overflow(magnitude(a), magnitude(b), &product)) {
    return rounded_quotient(product, magnitude(c), negative);
  }
  using Wide = boost::multiprecision::uint256_t;
  return rounded_quotient<Wide>(Wide(magnitude(a)) * magnitude(b), magnitude(c), negative);
}

}  // namespace

std::optional<Decimal> Decimal::from_units(Int128 units) {
  const Int128 limit = power_of_ten(kMaxDigits);
  if (units <= -limit || units >= limit) return std::nullopt;
  return packed(units);
}

Decimal Decimal::from_integer(int64_t value) { return packed(Int128{value} * kUnitsPerOne); }

std::optional<Decimal> Decimal::from_number(double value) {
  char text[32];
  const char* end = std::to_chars(text, std::end(text), value, std::chars_format::scientific).ptr;
  return parse({text, end});
}

std::optional<Decimal> Decimal::parse(std::string_view text) {
  const std::optional<Scaled> scaled = parse_scaled(text, kPlaces);
  if (!scaled) return std::nullopt;
  return packed(scaled->units);
}

double Decimal::to_number() const {
  // Both operands are exact here, so the division rounds only once.
  if (magnitude(units()) < (uint64_t{1} << 53)) {
    return static_cast<double>(static_cast<int64_t>(low)) / kUnitsPerOne;
  }
  std::string text;
  append_to(text);
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

void Decimal::append_to(std::string& out) const {
  // In two halves, since dividing 128 bits for every digit is slow.
  constexpr int kHalf = kMaxDigits / 2;
  const Unsigned128 size = magnitude(units());
  const Unsigned128 split = magnitude(power_of_ten(kHalf));
  auto upper = static_cast<uint64_t>(size / split);
  auto lower = static_cast<uint64_t>(size % split);
  char text[kMaxDigits];
  for (int i = kHalf - 1; i >= 0; --i, upper /= 10, lower /= 10) {
    text[i] = static_cast<char>('0' + upper % 10);
    text[kHalf + i] = static_cast<char>('0' + lower % 10);
  }
  const std::string_view whole(text, kMaxDigits - kPlaces);
  std::string_view fraction(text + whole.size(), kPlaces);
  while (fraction.ends_with('0')) fraction.remove_suffix(1);

  if (high < 0) out += '-';
  out += whole.substr(std::min(whole.find_first_not_of('0'), whole.size() - 1));
  if (!fraction.empty()) out.append(".").append(fraction);
}

std::optional<Decimal> add(Decimal a, Decimal b) {
  Int128 sum = 0;
  if (__builtin_add_overflow(a.units(), b.units(), &sum)) return std::nullopt;
  return Decimal::from_units(sum);
}

std::optional<Decimal> subtract(Decimal a, Decimal b) { return add(a, packed(-b.units())); }

std::optional<Decimal> multiply(Decimal a, Decimal b) {
  return scaled_product(a.units(), b.units(), Decimal::kUnitsPerOne);
}

std::optional<Decimal> divide(Decimal a, Decimal b) {
  return scaled_product(a.units(), Decimal::kUnitsPerOne, b.units());
}

}  // namespace freshet
