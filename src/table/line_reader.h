#pragma once

#include <iconv.h>

#include <memory>
#include <string>
#include <string_view>

#include "table/source.h"

namespace freshet {

// Of one row as UTF-8. Escaped as JSON, such a row still fits a request.
inline constexpr size_t kMaxRowBytes = 8 << 20;

inline constexpr std::string_view kUtf8 = "UTF-8";

// Gives a source's physical lines as UTF-8, without its byte order mark. Text that is said to be
// UTF-8 already is passed on unchecked.
class LineReader {
 public:
  // The source must outlive the reader.
  static Result<LineReader> open(ByteSource& source, const std::string& encoding);

  // The next line with its LF, CRLF or CR, valid until the next call. Empty at the end.
  // A failure's message starts "line L: ".
  Result<std::string_view> next();

  // Of the line that was given last, from 1.
  size_t line() const { return line_; }

 private:
  struct Close {
    void operator()(iconv_t converter) const { iconv_close(converter); }
  };

  LineReader(ByteSource& source, std::string encoding)
      : source_(&source), encoding_(std::move(encoding)) {}

  Status fill();
  void decode(std::string& bytes);

  ByteSource* source_;
  std::string encoding_;
  std::unique_ptr<void, Close> converter_;  // null for UTF-8
  uint64_t offset_ = 0;                     // in the source
  std::string text_;
  size_t begin_ = 0;  // of the text not yet given
  size_t line_ = 0;
  bool ended_ = false;        // nothing follows text_
  bool undecodable_ = false;  // because the next bytes are not in the encoding
};

}  // namespace freshet
