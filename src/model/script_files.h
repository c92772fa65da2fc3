#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace freshet {

// Takes a path as the model spells it, and gives the file's bytes.
using ReadScriptFile = std::function<Result<std::string>(const std::string& path)>;

// Gives a model's text with each agent's `script_file` replaced by a `script` that holds the file.
// Every line keeps its number. Errors are placed as load_model's are.
Result<std::string> inline_script_files(std::string_view text, const ReadScriptFile& read);

}  // namespace freshet
