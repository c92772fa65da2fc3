#pragma once

#include <string_view>

#include "table/rows.h"

namespace freshet {

// Such as "Total" or "Grand total:".
bool is_total_label(std::string_view text);

// Finds the rows at the end of a CSV file that look like totals or notes, and not like data.
class FooterFinder {
 public:
  // Takes each row in turn, with its id if it has one. Says whether the row may be a footer, which
  // it is if only such rows follow.
  bool observe(const InputRow& row, std::string_view id, bool id_is_quoted);

 private:
  size_t footers_ = 0;  // since the last row of data
  bool any_data_ = false;
  unsigned usual_signs_ = 0;  // signs of a note that rows of data show too, and so mean nothing
};

}  // namespace freshet
