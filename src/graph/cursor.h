#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "model/value.h"

namespace freshet {

// The last node of a page. It holds values, not rows, so it outlasts edits and restarts.
struct PageCursor {
  std::string id;
  Value key;  // of the field that orders the listing, if one does
};

// Letters and digits only.
std::string write_cursor(const PageCursor& cursor);
Result<PageCursor> read_cursor(std::string_view text);

}  // namespace freshet
