#include "table/footer.h"

#include <algorithm>
#include <array>

#include "table/number_text.h"
#include "table/spelling.h"

namespace freshet {
namespace {

constexpr auto kTotalLabels = std::to_array<std::string_view>(
    {"total", "totals", "subtotal", "grandtotal", "sum", "average", "summe", "gesamt",
     "gesamtsumme", "gesamtergebnis", "totaal", "totale", "totalgénéral", "totalgeneral"});

// What may set a note such as "Printed 31 January" apart from a row that has only an id.
constexpr unsigned kShortRow = 1;
constexpr unsigned kAfterBlankRow = 2;
constexpr unsigned kSpaceInId = 4;

unsigned signs_of_note(const RowShape& shape, std::string_view id) {
  return (shape.is_short ? kShortRow : 0) | (shape.after_blank ? kAfterBlankRow : 0) |
         (id.find(' ') != std::string_view::npos ? kSpaceInId : 0);
}

// A sum has numbers, but no words beside its label. It may even have added up a column of ids.
bool is_sum(const InputRow& row, std::string_view id) {
  if (!is_total_label(id.empty() ? row.shape.first_text : id)) return false;
  const auto has_words = [](const InputCell& cell) {
    const Field* field = cell.column->field;
    const std::string_view text = trim_spaces(cell.text);
    return (field == nullptr || holds_text(field->kind)) && !text.empty() &&
           !is_plain_integer(text);
  };
  return std::ranges::count_if(row.cells, has_words) <= 1;
}

}  // namespace

bool is_total_label(std::string_view text) {
  constexpr size_t kLongestLabel = 20;
  if (text.size() < 3 || text.size() > kLongestLabel || is_ascii_digit(text.back())) return false;
  if (text.ends_with(':')) text.remove_suffix(1);
  return std::ranges::count(kTotalLabels, name_key(text)) != 0;
}

bool FooterFinder::observe(const InputRow& row, std::string_view id, bool id_is_quoted) {
  constexpr size_t kMostFooters = 20;
  const RowShape& shape = row.shape;
  const unsigned signs = signs_of_note(shape, id);
  const bool is_note = shape.filled == 1 && shape.starts_at_margin &&
                       ((signs & ~usual_signs_) != 0 || footers_ != 0);
  if (any_data_ && !id_is_quoted && footers_ < kMostFooters && (is_note || is_sum(row, id))) {
    ++footers_;
    return true;
  }
  footers_ = 0;
  any_data_ = true;
  usual_signs_ |= signs | (shape.filled == 1 ? kSpaceInId : 0);
  return false;
}

}  // namespace freshet
