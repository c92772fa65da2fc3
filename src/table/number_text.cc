#include "table/number_text.h"

#include <algorithm>
#include <array>
#include <utility>

#include "table/spelling.h"

namespace freshet {
namespace {

// Where one starts another, the longer comes first.
constexpr auto kCurrencies = std::to_array<std::string_view>(
    {"US$", "CA$", "AU$", "NZ$", "HK$", "R$",  "A$",  "C$",  "$",   "€",   "£",   "¥",   "₹",
     "₩",   "₽", "₺",   "₪",   "zł",  "Kč",  "kr.", "kr",  "USD", "EUR", "GBP", "CHF", "JPY",
     "CNY", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK", "PLN", "CZK", "INR", "BRL", "MXN", "ZAR"});

// What may stand around the digits, each at most once.
struct NumberAffixes {
  bool has_sign = false;
  bool negative = false;
  bool open_bracket = false;
  bool percent = false;
  std::string_view currency;

  bool eat_minus(std::string_view& text) {
    if (has_sign || !(eat(text, "-") || eat(text, "\u2212") || eat(text, "\u2013"))) return false;
    return has_sign = negative = true;
  }

  bool eat_currency(std::string_view& text) {
    if (!currency.empty() || percent || text.empty() || is_ascii_digit(text.front())) return false;
    const auto* found = std::ranges::find_if(kCurrencies, [&](auto c) { return eat(text, c); });
    if (found != kCurrencies.end()) currency = *found;
    return !currency.empty();
  }

  bool eat_prefix(std::string_view& text) {
    if (!has_sign && eat(text, "+")) return has_sign = true;
    if (!has_sign && eat(text, "(")) return has_sign = negative = open_bracket = true;
    return eat_space(text) || eat_minus(text) || eat_currency(text);
  }

  bool eat_suffix(std::string_view& text) {
    if (!percent && currency.empty() && eat(text, "%")) return percent = true;
    if (open_bracket && eat(text, ")")) return std::exchange(open_bracket, false);
    return eat_space(text) || eat_minus(text) || eat_currency(text);
  }
};

// Removes and gives a thousands separator, if a digit follows it. Any space is given as " ".
std::string_view eat_separator(std::string_view& text, DecimalMark mark) {
  std::string_view rest = text;
  std::string_view separator = eat_space(rest) ? " " : "";
  for (const char* sign : {mark == DecimalMark::kPoint ? "," : ".", "'", "\u2019"}) {
    if (separator.empty() && eat(rest, sign)) separator = sign;
  }
  if (rest.empty() || !is_ascii_digit(rest.front())) return {};
  text = rest;
  return separator;
}

// The digits before the mark, in groups of three, or of two and a last of three as in India.
std::optional<std::string> eat_whole_part(std::string_view& text, DecimalMark mark) {
  std::string digits(eat_digits(text));
  const std::string_view separator = eat_separator(text, mark);
  if (separator.empty()) return digits;
  if (digits.empty() || digits.size() > 3 || digits.front() == '0') return std::nullopt;
  while (true) {
    const std::string_view group = eat_digits(text);
    digits += group;
    const std::string_view next = eat_separator(text, mark);
    if (next.empty()) return group.size() == 3 ? std::optional(digits) : std::nullopt;
    const bool fits = group.size() == 3 || (group.size() == 2 && separator == ",");
    if (next != separator || !fits) return std::nullopt;
  }
}

// A spreadsheet's accounting format writes zero as a dash beside the currency: "$-" or "- €".
std::optional<NumberText> read_accounting_zero(std::string_view text) {
  NumberAffixes affixes;
  while (eat_space(text) || affixes.eat_minus(text) || affixes.eat_currency(text)) {
  }
  if (!text.empty() || !affixes.negative || affixes.currency.empty()) return std::nullopt;
  return NumberText{"0", affixes.currency};
}

std::string_view eat_exponent(std::string_view& text) {
  std::string_view rest = text;
  if (!eat(rest, "e") && !eat(rest, "E")) return {};
  if (!eat(rest, "+")) eat(rest, "-");
  if (eat_digits(rest).empty()) return {};
  const std::string_view exponent = text.substr(0, text.size() - rest.size());
  text = rest;
  return exponent;
}

}  // namespace

bool is_plain_integer(std::string_view text) {
  eat(text, "-");
  const std::string_view digits = eat_digits(text);
  return text.empty() && !digits.empty() && (digits.front() != '0' || digits.size() == 1);
}

bool is_plain_fraction(std::string_view text) {
  const size_t point = text.find('.');
  if (point == std::string_view::npos || !is_plain_integer(text.substr(0, point))) return false;
  text.remove_prefix(point + 1);
  const size_t places = eat_digits(text).size();
  return text.empty() && places != 0 && places != 3;
}

std::optional<NumberText> read_number(std::string_view text, DecimalMark mark) {
  if (auto zero = read_accounting_zero(text)) return zero;
  NumberAffixes affixes;
  while (affixes.eat_prefix(text)) {
  }
  std::optional<std::string> whole = eat_whole_part(text, mark);
  if (!whole) return std::nullopt;
  std::string fraction;
  if (eat(text, mark == DecimalMark::kPoint ? "." : ",")) fraction = eat_digits(text);
  if (whole->empty() && fraction.empty()) return std::nullopt;
  const std::string_view exponent = eat_exponent(text);
  while (affixes.eat_suffix(text)) {
  }
  if (!text.empty() || affixes.open_bracket) return std::nullopt;

  // Moving the point keeps a percentage exact, which dividing would not.
  whole->insert(0, "000");
  if (affixes.percent) {
    fraction.insert(0, *whole, whole->size() - 2);
    whole->resize(whole->size() - 2);
  }
  whole->erase(0, std::min(whole->find_first_not_of('0'), whole->size() - 1));
  fraction.erase(fraction.find_last_not_of('0') + 1);

  std::string json = affixes.negative ? "-" + *whole : *whole;
  if (!fraction.empty()) json += "." + fraction;
  json += exponent;
  return NumberText{std::move(json), affixes.currency};
}

}  // namespace freshet
