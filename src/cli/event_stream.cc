#include "cli/event_stream.h"

#include "cli/reply.h"
#include "table/spelling.h"

namespace freshet {

void EventStream::add(std::string_view piece) {
  text_.erase(0, std::exchange(begin_, 0));
  text_ += piece;
}

std::optional<EventStream::Event> EventStream::next() {
  for (size_t end = 0; (end = text_.find("\n\n", begin_)) != std::string::npos;) {
    std::string_view block = std::string_view(text_).substr(begin_, end + 1 - begin_);
    begin_ = end + 2;
    Event event;
    while (!block.empty()) {
      std::string_view line = block.substr(0, block.find('\n'));
      block.remove_prefix(line.size() + 1);
      if (eat(line, "id: ") || eat(line, ": from ") || eat(line, ": at ")) {
        position_ = whole_number(line);
      } else if (eat(line, "event: ")) {
        event.kind = line;
      } else if (eat(line, "data: ")) {
        event.data = line;
      }
    }
    if (!event.data.empty()) return event;
  }
  return std::nullopt;
}

}  // namespace freshet
