#pragma once

#include <span>

#include "base/arena.h"
#include "model/expr.h"

// The families of ops behind apply_scalar. Every argument is kOk, but those of concat may be null.
namespace freshet {

Datum apply_conversion(Kind from, Kind to, const Datum& value, Arena& arena);
Datum apply_numeric(Op op, Kind kind, std::span<const Datum> args);
Datum apply_text(const Expr& call, std::span<const Datum> args, Arena& arena);
Datum apply_date(Op op, std::span<const Datum> args);

inline Datum decimal_or_overflow(const std::optional<Decimal>& value) {
  return value ? Datum::of_decimal(*value) : Datum::of_state(State::kOverflow);
}

inline Datum integer_or_overflow(Int128 value) {
  const auto narrow = static_cast<int64_t>(value);
  return narrow == value ? Datum::of_integer(narrow) : Datum::of_state(State::kOverflow);
}

}  // namespace freshet
