#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace freshet {

enum class TableFormat : uint8_t { kCsv, kJsonLines };

enum class DecimalMark : uint8_t { kPoint, kComma };

enum class DateOrder : uint8_t { kDayFirst, kMonthFirst, kYearFirst };

// How to read a table. Whatever is unset is found from the file.
struct TableOptions {
  std::string encoding;  // any name that iconv knows
  std::optional<char> delimiter;
  std::optional<DecimalMark> decimal;
  std::optional<DateOrder> date_order;
  std::optional<size_t> header_line;  // from 1
  std::optional<size_t> footer_rows;  // of CSV, not counting blank rows
  bool create_missing = false;        // a link's unknown end is made empty
};

}  // namespace freshet
