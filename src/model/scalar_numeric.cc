#include <algorithm>
#include <cmath>

#include "base/check.h"
#include "model/digits.h"
#include "model/scalar_parts.h"

namespace freshet {
namespace {

// Gives a remainder the divisor's sign, as spreadsheets do.
template <typename T>
T with_sign_of(T divisor, T rest) {
  return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

Int128 floored_remainder(Int128 a, Int128 b) { return with_sign_of(b, a % b); }

int places_of(std::span<const Datum> args) {
  constexpr int64_t kBeyondAnyDouble = 400;
  if (args.size() < 2) return 0;
  return static_cast<int>(std::clamp(args[1].integer, -kBeyondAnyDouble, kBeyondAnyDouble));
}

// Makes the last `digits` digits zero, rounding half away from zero.
Int128 round_off(Int128 units, int digits) {
  if (digits <= 0) return units;
  if (digits > kMaxDigits) return 0;
  const Int128 step = power_of_ten(digits);
  return (units + (units < 0 ? -step : step) / 2) / step * step;
}

// The ops that are the same for integers and decimals, in units of 10^-places.
Int128 on_units(Op op, Int128 a, Int128 b, int places) {
  switch (op) {
    case Op::kRemainder: return floored_remainder(a, b);
    case Op::kNegate: return -a;
    case Op::kAbs: return a < 0 ? -a : a;
    case Op::kFloor: return a - floored_remainder(a, power_of_ten(places));
    case Op::kCeil: return a + floored_remainder(-a, power_of_ten(places));
    default: FRESHET_UNREACHABLE();
  }
}

Int128 on_integers(Op op, std::span<const Datum> args) {
  const Int128 a = args.front().integer;
  const Int128 b = args.back().integer;
  switch (op) {
    case Op::kAdd: return a + b;
    case Op::kSubtract: return a - b;
    case Op::kMultiply: return a * b;
    case Op::kRound: return round_off(a, -places_of(args));
    default: return on_units(op, a, b, 0);
  }
}

std::optional<Decimal> on_decimals(Op op, std::span<const Datum> args) {
  const Decimal a = args[0].decimal;
  switch (op) {
    case Op::kAdd: return add(a, args[1].decimal);
    case Op::kSubtract: return subtract(a, args[1].decimal);
    case Op::kMultiply: return multiply(a, args[1].decimal);
    case Op::kDivide: return divide(a, args[1].decimal);
    case Op::kRound:
      return Decimal::from_units(round_off(a.units(), Decimal::kPlaces - places_of(args)));
    default:
      return Decimal::from_units(
          on_units(op, a.units(), args.back().decimal.units(), Decimal::kPlaces));
  }
}

Datum real_or_invalid(double value) {
  return std::isnan(value) ? Datum::of_state(State::kBadArgument) : Datum::of_number(value);
}

Datum on_numbers(Op op, std::span<const Datum> args) {
  const double a = args[0].number;
  switch (op) {
    case Op::kAdd: return Datum::of_number(a + args[1].number);
    case Op::kSubtract: return Datum::of_number(a - args[1].number);
    case Op::kMultiply: return Datum::of_number(a * args[1].number);
    case Op::kDivide: return Datum::of_number(a / args[1].number);
    case Op::kRemainder:
      return Datum::of_number(with_sign_of(args[1].number, std::fmod(a, args[1].number)));
    case Op::kNegate: return Datum::of_number(-a);
    case Op::kAbs: return Datum::of_number(std::abs(a));
    case Op::kRound: return Datum::of_number(round_number(a, places_of(args)));
    case Op::kFloor: return Datum::of_number(std::floor(a));
    case Op::kCeil: return Datum::of_number(std::ceil(a));
    case Op::kSqrt: return real_or_invalid(std::sqrt(a));
    case Op::kPow:
      if (a == 0 && args[1].number < 0) return Datum::of_state(State::kDivisionByZero);
      return real_or_invalid(std::pow(a, args[1].number));
    default: FRESHET_UNREACHABLE();
  }
}

bool is_zero(Kind kind, const Datum& value) {
  if (kind == Kind::kNumber) return value.number == 0;
  return kind == Kind::kDecimal ? value.decimal.units() == 0 : value.integer == 0;
}

}  // namespace

Datum apply_numeric(Op op, Kind kind, std::span<const Datum> args) {
  if ((op == Op::kDivide || op == Op::kRemainder) && is_zero(kind, args[1])) {
    return Datum::of_state(State::kDivisionByZero);
  }
  if (kind == Kind::kInteger) return integer_or_overflow(on_integers(op, args));
  if (kind == Kind::kDecimal) return decimal_or_overflow(on_decimals(op, args));
  return on_numbers(op, args);
}

}  // namespace freshet
