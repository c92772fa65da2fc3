#include "graph/stale_links.h"

#include <algorithm>

namespace freshet {

const StaleLinks::Entry* StaleLinks::find(const Key& key) const {
  const auto node = by_node_.find(key.id);
  if (node == by_node_.end()) return nullptr;
  const auto found = node->second.find(key);
  return found == node->second.end() ? nullptr : &found->second;
}

void StaleLinks::put(const Key& key, Entry entry) {
  if (!entry.fields.empty()) {
    by_node_[key.id].insert_or_assign(key, std::move(entry));
  } else if (const auto node = by_node_.find(key.id); node != by_node_.end()) {
    node->second.erase(key);
    if (node->second.empty()) by_node_.erase(node);
  }
}

StaleLinks::Entry& StaleLinks::staged(const Key& key) {
  const auto [place, fresh] = staged_.try_emplace(key);
  if (const Entry* present = fresh ? find(key) : nullptr) place->second = *present;
  return place->second;
}

void StaleLinks::stage_stale(const Key& key, Version seen, const std::string& field) {
  Entry& entry = staged(key);
  entry.seen = entry.fields.empty() ? seen : std::min(entry.seen, seen);
  const auto place = std::lower_bound(entry.fields.begin(), entry.fields.end(), field);
  if (place == entry.fields.end() || *place != field) entry.fields.insert(place, field);
}

void StaleLinks::stage_unlinked(const Key& key) {
  if (find(key) != nullptr) staged(key).fields.clear();
}

void StaleLinks::stage_caught_up(const std::string& id, const std::string& field,
                                 const Seen& missed) {
  const auto node = by_node_.find(id);
  if (node == by_node_.end()) return;
  for (const auto& [key, before] : node->second) {
    const auto seen = missed.find(key);
    if (seen == missed.end()) {
      stage_caught_up(key, field);
    } else if (Entry& entry = staged(key); entry.fields.size() == 1) {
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
