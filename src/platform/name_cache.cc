#include "platform/name_cache.h"

#include <mutex>
#include <optional>
#include <thread>

#include "platform/worker_thread.h"

namespace freshet {

using std::chrono::steady_clock;

struct NameCache::Known {
  std::mutex mutex;
  std::optional<Result<NetAddress>> answer;
  steady_clock::time_point stale_at;  // never, while a look-up runs
};

Result<NetAddress> NameCache::get(const std::string& name) {
  std::shared_ptr<Known>& known = names_[name];
  if (!known) known = std::make_shared<Known>();
  const std::lock_guard lock(known->mutex);
  if (steady_clock::now() >= known->stale_at) {
    known->stale_at = steady_clock::time_point::max();
    std::thread([known, name, look_up = look_up_, fresh_for = fresh_for_] {
      name_this_thread("look-up");
      Result<NetAddress> answer = look_up(name);
      const std::lock_guard writing(known->mutex);
      known->answer = std::move(answer);
      known->stale_at = steady_clock::now() + fresh_for;
    }).detach();
  }
  if (known->answer) return *known->answer;
  return fail(ErrorKind::kBusy, "the name server has not yet answered for {}", name);
}

}  // namespace freshet
