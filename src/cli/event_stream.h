#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace freshet {

// Splits the change feed's server-sent events, in whatever pieces they arrive.
class EventStream {
 public:
  struct Event {
    std::string kind;
    std::string data;
  };

  void add(std::string_view piece);
  // The next whole event, if one has arrived.
  std::optional<Event> next();

  // Where to resume so as to miss nothing and repeat nothing. A heartbeat moves it too.
  std::optional<uint64_t> position() const { return position_; }

 private:
  std::string text_;
  size_t begin_ = 0;  // of the text not yet taken
  std::optional<uint64_t> position_;
};

}  // namespace freshet
