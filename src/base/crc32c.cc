#include "base/crc32c.h"

#include <isa-l/crc.h>

#include <climits>

#include "base/check.h"

namespace freshet {

uint32_t crc32c(std::string_view bytes, uint32_t earlier) {
  FRESHET_CHECK(bytes.size() <= INT_MAX);
  // ISA-L only reads the buffer, and leaves both inversions to its caller.
  auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
  return ~crc32_iscsi(data, static_cast<int>(bytes.size()), ~earlier);
}

}  // namespace freshet
