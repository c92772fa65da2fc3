#include "graph/stale_links.h"

#include <algorithm>

namespace freshet {

const StaleLinks::Entry* StaleLinks::find(const Key& key) const {
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr : &found->second;
}

void StaleLinks::put(const Key& key, Entry entry) {
  if (entry.fields.empty()) {
    entries_.erase(key);
  } else {
    entries_[key] = std::move(entry);
  }
}

StaleLinks::Entry& StaleLinks::staged(const Key& key) {
  const Entry* present = find(key);
  return staged_.try_emplace(key, present != nullptr ? *present : Entry{}).first->second;
}

void StaleLinks::stage_stale(const Key& key, Version seen, const std::string& field) {
  Entry& entry = staged(key);
  entry.seen = entry.fields.empty() ? seen : std::min(entry.seen, seen);
  const auto place = std::lower_bound(entry.fields.begin(), entry.fields.end(), field);
  if (place == entry.fields.end() || *place != field) entry.fields.insert(place, field);
}

void StaleLinks::stage_unlinked(const Key& key) {
  if (entries_.contains(key)) staged(key).fields.clear();
}

void StaleLinks::stage_caught_up(const std::string& id, const std::string& field,
                                 const Seen& missed) {
  for (auto at = entries_.lower_bound({id}); at != entries_.end() && at->first.id == id; ++at) {
    const auto seen = missed.find(at->first);
    if (seen == missed.end()) {
      stage_caught_up(at->first, field);
    } else if (Entry& entry = staged(at->first); entry.fields.size() == 1) {
      entry.seen = seen->second;
    }
  }
}

void StaleLinks::stage_caught_up(const Key& key, const std::string& field) {
  std::erase(staged(key).fields, field);
}

void StaleLinks::take_staged(std::vector<Change>& changes) {
  for (auto& [key, entry] : staged_) {
    const Entry* before = find(key);
    if (before != nullptr ? *before == entry : entry.fields.empty()) continue;
    const bool flipped = before == nullptr || entry.fields.empty();
    changes.push_back({key, std::move(entry), flipped});
  }
  staged_.clear();
}

}  // namespace freshet
