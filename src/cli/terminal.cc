#include "cli/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "platform/descriptor.h"

namespace freshet {
namespace {

// U+0080 to U+009F, which some terminals obey as they do escape sequences.
bool is_c1_control(std::string_view character) {
  return character.size() == 2 && character[0] == '\xc2' && (character[1] & 0xe0) == 0x80;
}

std::string escape_controls(std::string_view text, bool keep_layout) {
  std::string out;
  while (!text.empty()) {
    const size_t size = utf8_character_size(text);
    const std::string_view character = text.substr(0, std::max<size_t>(size, 1));
    const auto byte = static_cast<unsigned char>(character.back());
    const bool is_layout = character == "\n" || character == "\t" || text.starts_with("\r\n");
    const bool is_control = size == 0 || byte < 0x20 || byte == 0x7f || is_c1_control(character);
    if (!is_control || (keep_layout && is_layout)) {
      out += character;
    } else if (byte == '\n' || byte == '\t') {
      out += byte == '\n' ? "\\n" : "\\t";
    } else {
      out += fmt::format("\\x{:02x}", byte);
    }
    text.remove_prefix(character.size());
  }
  return out;
}

void write_to_stderr(std::string_view text) {
  // There is nowhere left to report a failure of this.
  static_cast<void>(write_all(STDERR_FILENO, text));
}

}  // namespace

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written =
        uninterrupted([&] { return write(descriptor, bytes.data(), bytes.size()); });
    if (written < 0) return false;
    bytes.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

std::string printable(std::string_view text) { return escape_controls(text, false); }

Status print(std::string_view text) {
  const bool on_terminal = isatty(STDOUT_FILENO) == 1;
  const std::string escaped = on_terminal ? escape_controls(text, true) : "";
  if (write_all(STDOUT_FILENO, on_terminal ? escaped : text)) return {};
  if (errno == EPIPE) std::_Exit(0);
  return file_error("write", "the output");
}

void print_error(std::string_view message) {
  show_progress("");
  std::string out;
  while (!message.empty()) {
    const std::string_view line = message.substr(0, message.find('\n'));
    out += "freshet: " + printable(line) + '\n';
    message.remove_prefix(std::min(line.size() + 1, message.size()));
  }
  write_to_stderr(out);
}

void print_warning(std::string_view message) { print_error("warning: " + printable(message)); }

void show_progress(std::string_view text) {
  if (isatty(STDERR_FILENO) == 1) write_to_stderr("\r\x1b[K" + printable(text));
}

std::string counted(size_t count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

}  // namespace freshet
