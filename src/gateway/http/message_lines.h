#pragma once

#include <cstdint>
#include <string>

#include "base/result.h"
#include "stream/log/record.h"

namespace freshet {

// In the order of the words of the parameter `show`.
enum class LineForm : uint8_t { kMessages, kBatches, kCoordinates };

// Appends lines of JSON for a batch's messages with partition sequences from `from` up to `to`.
Status append_message_lines(std::string& out, LineForm form, uint32_t partition,
                            const LogRecord& record, uint64_t from, uint64_t to);

}  // namespace freshet
