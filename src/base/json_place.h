#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "base/json.h"
#include "base/result.h"

namespace freshet {

// A value in a request's body, with the way to it, so that a message can say `actions[3].node`.
// The path is spelt out only for an error. A place must not outlive the one that it came from.
class JsonPlace {
 public:
  explicit JsonPlace(const Json& root) : json_(root) {}

  const Json& operator*() const { return json_; }
  const Json* operator->() const { return &json_; }

  // `item` is one of this value's items.
  JsonPlace operator[](const Json& item) const { return {item, this, &item}; }

  // The same place with another value, which must outlive it.
  JsonPlace holding(const Json& value) const { return {value, parent_, &json_}; }

  std::string path() const;
  Error malformed(std::string_view why) const;
  // "expected WANTED, not" what is here.
  Error expected(std::string_view wanted) const;
  Error lacks(std::string_view key) const;

  // Refuses anything but a string that is not empty.
  Result<std::string_view> text() const;

  // Refuses anything but an object in which no key is repeated.
  Status check_object() const;

  // This object's members, in the order of `keys`: null for one that is absent or null. Refuses
  // any other key.
  template <size_t N>
  Result<std::array<const Json*, N>> members(const std::array<std::string_view, N>& keys) const {
    std::array<const Json*, N> found{};
    FRESHET_TRY(find_members(keys, found));
    return found;
  }

 private:
  JsonPlace(const Json& json, const JsonPlace* parent, const Json* item)
      : json_(json), parent_(parent), item_(item) {}

  Status find_members(std::span<const std::string_view> keys, std::span<const Json*> found) const;

  const Json& json_;
  const JsonPlace* parent_ = nullptr;
  const Json* item_ = nullptr;  // among the parent's
};

}  // namespace freshet
