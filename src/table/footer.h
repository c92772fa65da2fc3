#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "table/rows.h"

namespace freshet {

// Ends a table that was copied out of Markdown.
constexpr std::string_view kCodeFence = "```";

// Such as "Total" or "Grand total:".
bool is_total_label(std::string_view text);

enum class RowVerdict : uint8_t { kRecord, kFooter, kEither };

// Finds the rows at the end of a CSV file that are totals or notes, and not data.
class FooterFinder {
 public:
  explicit FooterFinder(size_t columns) : sums_(columns) {}

  // Takes each row in turn, with its id if it has one. The verdict holds if no record follows.
  RowVerdict observe(const InputRow& row, std::string_view id, bool id_is_quoted);

 private:
  RowVerdict judge(const InputRow& row, std::string_view id) const;
  bool has_the_sums(const InputRow& row) const;
  void add_up(const InputRow& row);

  std::vector<std::array<double, 2>> sums_;  // by column, then by DecimalMark
  size_t footers_ = 0;                       // since the last record
  bool any_data_ = false;
  unsigned usual_signs_ = 0;  // signs of a note that records show too, and so mean nothing
};

}  // namespace freshet
