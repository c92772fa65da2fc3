#pragma once

#include <string>

#include "base/bytes.h"
#include "model/value.h"

namespace freshet {

// A datum as bytes: its state and, if that is kOk, its payload. A choice is its text.
inline void put_datum(std::string& out, Kind kind, const Datum& datum) {
  out.push_back(static_cast<char>(datum.state));
  if (!datum.ok()) return;
  if (holds_text(kind)) {
    put_text(out, datum.text());
  } else if (kind == Kind::kNumber) {
    put_fixed(out, datum.number);
  } else if (kind == Kind::kDecimal) {
    put_fixed(out, datum.decimal.low);
    put_signed(out, datum.decimal.high);
  } else {
    put_signed(out, datum.integer);
  }
}

// Text is borrowed from the reader's bytes.
inline Datum read_datum(ByteReader& reader, Kind kind) {
  const auto state = reader.fixed<State>();
  if (state > State::kAgentFailed) reader.reject();
  if (!reader.ok()) return {};
  if (state != State::kOk) return Datum::of_state(state);
  if (holds_text(kind)) return Datum::of_text(reader.text());
  if (kind == Kind::kNumber) return Datum::of_number(reader.fixed<double>());
  if (kind != Kind::kDecimal) return Datum::of_integer(reader.signed_varint());
  const auto low = reader.fixed<uint64_t>();
  return Datum::of_decimal({low, reader.signed_varint()});
}

}  // namespace freshet
