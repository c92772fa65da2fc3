#pragma once

#include "model/functions.h"

// How each family of functions is typed.
//
// Kinds are inferred by raising them from null until nothing moves. So every rule accepts null,
// and none gives a lower shape, or stops failing, when an argument's shape rises.
namespace freshet {

Status type_by_signature(const Call& call);
Status type_date_part(const Call& call);
Status type_concat(const Call& call);
Status type_conversion(const Call& call);

Status type_arithmetic(const Call& call);
Status type_plus_or_minus(const Call& call);
Status type_same_number(const Call& call);

Status type_comparison(const Call& call);
Status type_if(const Call& call);
Status type_coalesce(const Call& call);
Status type_extreme(const Call& call);

Status type_aggregate(const Call& call);

}  // namespace freshet
