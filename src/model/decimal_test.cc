#include "model/decimal.h"

#include <gtest/gtest.h>

#include <boost/multiprecision/cpp_int.hpp>
#include <random>

#include "model/digits.h"

namespace freshet {
namespace {

using Big = boost::multiprecision::int512_t;

std::string spelt(const std::optional<Decimal>& value) {
  if (!value) return "none";
  std::string text;
  value->append_to(text);
  return text;
}

TEST(Decimal, ParsesAndRoundsHalfToEven) {
  const std::pair<const char*, const char*> cases[] = {
      {"0", "0"},
      {"-0.0", "0"},
      {"19.990", "19.99"},
      {"-1.5e3", "-1500"},
      {"0.0000000000005", "0"},
      {"0.0000000000015", "0.000000000002"},
      {"-0.0000000000025", "-0.000000000002"},
      {"0.00000000000250000000000000000000000000000000001", "0.000000000003"},
      {"99999999999999999999999999.999999999999", "99999999999999999999999999.999999999999"},
      {"99999999999999999999999999.9999999999995", "none"},
      {"1e26", "none"},
      {"1e99999999999999999999999", "none"},
      {"0e99999999999999999999999", "0"},
      {"1e-99999999999999999999999", "0"},
      {"", "none"},
      {"-", "none"},
      {"1e", "none"},
      {"1,5", "none"},
  };
  for (const auto& [text, wanted] : cases) EXPECT_EQ(spelt(Decimal::parse(text)), wanted) << text;
}

TEST(Decimal, ConvertsDoublesThroughTheirShortestDigits) {
  EXPECT_EQ(spelt(Decimal::from_number(0.1)), "0.1");
  EXPECT_EQ(spelt(Decimal::from_number(1e23)), "100000000000000000000000");
  EXPECT_EQ(spelt(Decimal::from_number(1e26)), "none");
  EXPECT_EQ(Decimal::parse("-19.99").value().to_number(), -19.99);
  EXPECT_EQ(Decimal::parse("123456789.123456789").value().to_number(), 123456789.123456789);
}

// Judges a result by its distance from the exact quotient, and not by computing it again.
void expect_nearest_even(const std::optional<Decimal>& result, const Big& above, const Big& below) {
  if (!result) {
    EXPECT_GE(2 * abs(above), (2 * Big(power_of_ten(kMaxDigits)) - 1) * abs(below));
    return;
  }
  const Big twice_error = 2 * abs(Big(result->units()) * below - above);
  EXPECT_TRUE(twice_error < abs(below) || (twice_error == abs(below) && result->low % 2 == 0))
      << above << " / " << below << " gave " << spelt(result);
}

TEST(Decimal, ArithmeticIsExactlyRounded) {
  std::mt19937_64 random(1);
  const auto any_decimal = [&] {
    Int128 units = 0;
    // Mostly zeros and fives, so that ties are common.
    for (uint64_t digits = 1 + random() % kMaxDigits; digits > 0; --digits) {
      units = units * 10 + (random() % 8 == 0 ? random() % 10 : random() % 8 / 7 * 5);
    }
    return Decimal::from_units(random() % 2 == 0 ? units : -units).value();
  };
  for (int round = 0; round < 5000; ++round) {
    const Decimal a = any_decimal();
    const Decimal b = any_decimal();
    const Big big_a(a.units());
    const Big big_b(b.units());
    expect_nearest_even(add(a, b), big_a + big_b, 1);
    expect_nearest_even(subtract(a, b), big_a - big_b, 1);
    expect_nearest_even(multiply(a, b), big_a * big_b, Decimal::kUnitsPerOne);
    if (big_b != 0) expect_nearest_even(divide(a, b), big_a * Decimal::kUnitsPerOne, big_b);
    ASSERT_EQ(Decimal::parse(spelt(a)), a);
  }
}

}  // namespace
}  // namespace freshet
