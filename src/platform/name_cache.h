#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "base/network.h"
#include "base/result.h"

namespace freshet {

// Answers at once with what a name last stood for, and looks it up again in the background. Each
// look-up has a thread that nobody waits for, so a name server that hangs delays nothing else.
class NameCache {
 public:
  // Runs on those threads, perhaps after the cache is gone.
  using LookUp = std::function<Result<NetAddress>(const std::string& name)>;

  NameCache(LookUp look_up, std::chrono::milliseconds fresh_for)
      : look_up_(std::move(look_up)), fresh_for_(fresh_for) {}

  // Fails with kBusy until the first look-up has ended.
  Result<NetAddress> get(const std::string& name);

 private:
  struct Known;

  LookUp look_up_;
  std::chrono::milliseconds fresh_for_;
  std::map<std::string, std::shared_ptr<Known>> names_;
};

}  // namespace freshet
