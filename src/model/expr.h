#pragma once

#include <cstdint>
#include <vector>

#include "model/value.h"

namespace freshet {

using TypeId = uint16_t;
using FieldId = uint16_t;  // within a type, a relation or a payload
using LinkId = uint16_t;   // within a type
using RelationId = uint16_t;

enum class Op : uint8_t {
  kConstant,
  kOwnField,
  kOwnId,
  kPayloadField,

  // Across `link`. Directly inside an aggregate over that link, they read the neighbour at hand.
  // Anywhere else the link is single, and they are null while it is empty.
  kNeighbourField,
  kNeighbourId,
  kLinkField,

  // Over `link`. The arguments are the term and, with `where`, the condition. A count of the link
  // itself has the term `true`. A sum has its term's kind; a mean of integers is a number.
  kSum,
  kCount,
  kMinOver,
  kMaxOver,
  kAvg,
  kAny,
  kAll,

  // From here on, ops are functions of their arguments alone: see apply_scalar.
  kConvert,  // the argument as `kind`: the checker leaves no conversion implicit
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kRemainder,
  kNegate,
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kAnd,
  kOr,
  kNot,
  kIf,
  kCoalesce,
  kMin,
  kMax,
  kAbs,
  kRound,
  kFloor,
  kCeil,
  kSqrt,
  kPow,

  kConcat,  // the one op whose arguments may be of any kinds
  kLength,
  kUpper,
  kLower,
  kTrim,
  kContains,
  kStartsWith,
  kEndsWith,
  kLeft,
  kRight,
  kReplace,

  // `+` and `-` on dates become kAddDays and kDaysSince, so arithmetic ops see only numbers.
  kMakeDate,
  kYear,
  kMonth,
  kDay,
  kWeekday,
  kAddDays,
  kAddMonths,
  kDaysSince,
  kHoursBetween,
};

constexpr bool reads_across_link(Op op) {
  return op >= Op::kNeighbourField && op <= Op::kLinkField;
}
constexpr bool is_aggregate(Op op) { return op >= Op::kSum && op <= Op::kAll; }
constexpr bool is_scalar(Op op) { return op >= Op::kConvert; }

// A checked formula, or a part of one. Its depth is bounded, so walks may recurse.
struct Expr {
  Op op = Op::kConstant;
  Kind kind = Kind::kNull;  // of the result; never kChoice
  FieldId field = 0;
  LinkId link = 0;
  Value constant;
  std::vector<Expr> args;
};

}  // namespace freshet
