#pragma once

#include <string>
#include <string_view>

#include "base/arena.h"
#include "base/json.h"
#include "base/result.h"
#include "model/model.h"

namespace freshet {

// A value as a client wrote it, before a field gives it a kind.
struct Literal {
  Json::Form form = Json::Form::kNull;
  std::string_view text;  // as in Json; of an array or object, its JSON
};

// Copies the text to `arena`.
Literal literal_of(const Json& json, Arena& arena);

// The literal that to_datum turns back into this datum. An error gives null.
Literal literal_of(Kind kind, const Datum& datum, Arena& arena);

// The literal as a value of this field, borrowing from the literal or from `arena`. A failure is
// kUnfit or kTooLarge, and says what was wanted and what came, but not where.
Result<Datum> to_datum(const Field& field, const Literal& literal, Arena& arena);

// Null and errors are written as null.
void append_json(std::string& out, Kind kind, const Datum& datum);
void append_json(std::string& out, const Literal& literal);

// For people and tables: text without quotes, dates in ISO 8601, nothing for null and errors.
void append_text(std::string& out, Kind kind, const Datum& datum);

}  // namespace freshet
