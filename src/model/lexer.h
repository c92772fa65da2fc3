#pragma once

#include <string_view>
#include <vector>

#include "model/origin.h"

namespace freshet {

struct Token {
  enum class Form : uint8_t { kName, kKeyword, kNumber, kText, kSymbol, kEnd };

  Form form = Form::kEnd;
  std::string_view text;  // as written, so with the quotes of a text
  size_t offset = 0;
};

bool is_keyword(std::string_view name);

// The last token is kEnd. They borrow from `formula`, which is UTF-8.
Result<std::vector<Token>> tokenize(std::string_view formula, const Origin& origin);

}  // namespace freshet
