#include "gateway/http/seconds.h"

#include <charconv>

namespace freshet {

std::optional<double> number_of(const Json& json) {
  if (json.form != Json::Form::kNumber) return std::nullopt;
  double number = 0;
  const auto read = std::from_chars(json.text.data(), json.text.data() + json.text.size(), number);
  return read.ec == std::errc() ? std::optional(number) : std::nullopt;
}

Result<Duration> read_seconds(const JsonPlace& place, bool may_be_zero, Duration most) {
  using Seconds = std::chrono::duration<double>;
  const double seconds = number_of(*place).value_or(-1);
  if (seconds < 0 || (seconds == 0 && !may_be_zero) || Seconds(seconds) > most) {
    return place.expected(fmt::format("seconds, {} 0 and at most {}",
                                      may_be_zero ? "at least" : "above", Seconds(most).count()));
  }
  return std::chrono::ceil<Duration>(Seconds(seconds));
}

}  // namespace freshet
