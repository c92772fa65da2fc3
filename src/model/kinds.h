#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/value.h"

namespace freshet {

constexpr bool is_numeric(Kind kind) { return kind >= Kind::kInteger && kind <= Kind::kNumber; }

// The kind that a formula sees when it reads a field of this kind.
constexpr Kind read_as(Kind kind) { return kind == Kind::kChoice ? Kind::kText : kind; }

// For a sentence: "an integer", "text".
std::string phrase_of(Kind kind);

// Reads a boolean, number, date or datetime as append_text writes it.
std::optional<Datum> parse_datum(Kind kind, std::string_view text);

}  // namespace freshet
