#include "graph/cursor.h"

#include <charconv>

#include "base/text.h"
#include "graph/datum_codec.h"

namespace freshet {

std::string write_cursor(const PageCursor& cursor) {
  std::string bytes;
  put_text(bytes, cursor.id);
  put_fixed(bytes, cursor.key.kind());
  put_datum(bytes, cursor.key.kind(), cursor.key.datum());
  std::string text;
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<uint8_t>(byte));
  return text;
}

Result<PageCursor> read_cursor(std::string_view text) {
  std::string bytes;
  for (size_t i = 0; i + 2 <= text.size(); i += 2) {
    uint8_t byte = 0;
    if (std::from_chars(&text[i], &text[i] + 2, byte, 16).ptr != &text[i] + 2) break;
    put_fixed(bytes, byte);
  }
  ByteReader reader(bytes);
  PageCursor cursor{std::string(reader.text())};
  const auto kind = reader.fixed<Kind>();
  cursor.key = Value(kind, read_datum(reader, kind));
  if (2 * bytes.size() != text.size() || !reader.ok() || !reader.done()) {
    return fail(ErrorKind::kMalformed,
                "after: {} is not a cursor; pass the \"next\" of an earlier page", quote(text));
  }
  return cursor;
}

}  // namespace freshet
