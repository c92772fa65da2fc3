#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/decimal.h"

// Numbers to and from their decimal digits. The syntax is JSON's, but "007", ".5" and "5." are
// read too.
namespace freshet {

inline constexpr int kMaxDigits = 38;

// For an exponent from 0 to kMaxDigits.
Int128 power_of_ten(int exponent);

struct Scaled {
  Int128 units = 0;
  bool exact = true;
};

// The number times 10^places, rounded half to even. Nullopt if the text is no number, or if that
// takes more than kMaxDigits digits.
std::optional<Scaled> parse_scaled(std::string_view text, int places);

// Any spelling of a whole number within 64 bits: "3", "3.0", "3e2".
std::optional<int64_t> parse_integer(std::string_view text);
// The nearest double, if that is finite.
std::optional<double> parse_number(std::string_view text);

void append_integer(std::string& out, int64_t value);
// The shortest text that gives this double. It has no exponent from 1e-6 up to 1e21.
void append_number(std::string& out, double value);

// Rounds the shortest digits that give this double, half away from zero. May be infinite.
double round_number(double value, int places);

}  // namespace freshet
