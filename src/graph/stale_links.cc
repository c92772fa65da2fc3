#include "graph/stale_links.h"

#include <algorithm>

namespace freshet {

const StaleLinks::Entry* StaleLinks::find(const Key& key) const {
  const auto node = by_node_.find(key.id);
  if (node == by_node_.end()) return nullptr;
  const auto found = node->second.entries.find(key);
  return found == node->second.entries.end() ? nullptr : &found->second;
}

bool StaleLinks::awaits_mirror(std::string_view id) const {
  const auto node = awaits_mirror() ? by_node_.find(id) : by_node_.end();
  return node != by_node_.end() && node->second.awaiting_mirrors != 0;
}

void StaleLinks::put(const Key& key, Entry entry) {
  // The fields are sorted, and that mark is the empty name.
  const auto awaiting = [](const Entry& one) {
    return !one.fields.empty() && one.fields[0] == kAwaitingMirror ? 1U : 0U;
  };
  const auto node = by_node_.try_emplace(key.id).first;
  const auto place = node->second.entries.try_emplace(key).first;
  for (size_t* count : {&node->second.awaiting_mirrors, &awaiting_mirrors_})
    *count = *count + awaiting(entry) - awaiting(place->second);
  place->second = std::move(entry);
  if (place->second.fields.empty()) node->second.entries.erase(place);
  if (node->second.entries.empty()) by_node_.erase(node);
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
  for (const auto& [key, before] : node->second.entries) {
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
