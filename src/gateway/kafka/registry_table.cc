#include "gateway/kafka/registry_table.h"

#include "base/text.h"
#include "stream/host/stored_messages.h"

namespace freshet {
namespace {

constexpr std::string_view kRestatedKey = "restated";

size_t entry_bytes(std::string_view key, std::string_view value) {
  constexpr size_t kFraming = 8;
  return key.size() + value.size() + kFraming;
}

}  // namespace

std::string RegistryTable::pack(const std::vector<RegistryChange>& changes) {
  std::string payload;
  for (const RegistryChange& change : changes) {
    append_message(payload, {.value = change.value, .key = change.key});
  }
  return payload;
}

bool RegistryTable::fold(const LogRecord& record) {
  next_ = record.end().sequence;
  bytes_since_restated_ += record.batch.payload.size();
  StoredMessages messages(record, record.start.sequence);
  for (UserMessage message; messages.next(message);) {
    const std::string_view key = message.key.value_or("");
    if (key == kRestatedKey) {
      bytes_since_restated_ = 0;
      break;
    }
    const bool open_to_all = key == kCoordinatorKey || key.starts_with(kBrokerPrefix);
    if (!open_to_all && record.batch.producer != get(kCoordinatorKey)) return false;
    if (!set(key, message.value)) return false;
  }
  return true;
}

void RegistryTable::restart_at(uint64_t first) {
  *this = RegistryTable();
  next_ = first;
}

bool RegistryTable::restore(const LogRecord& record, uint64_t first) {
  StoredMessages messages(record, record.start.sequence);
  UserMessage message;
  if (!messages.next(message) || message.key != kRestatedKey) return false;
  const std::optional<uint64_t> as_of = parse_whole_number(message.value.value_or(""));
  if (!as_of || *as_of < first || *as_of > record.start.sequence) return false;
  restart_at(*as_of);
  while (messages.next(message)) set(message.key.value_or(""), message.value);
  return true;
}

std::vector<RegistryChange> RegistryTable::restatement() const {
  std::vector<RegistryChange> changes{{std::string(kRestatedKey), std::to_string(next_)}};
  for (const auto& [key, value] : entries_) changes.push_back({key, value});
  return changes;
}

std::string_view RegistryTable::get(std::string_view key) const {
  const auto found = entries_.find(key);
  return found == entries_.end() ? std::string_view() : found->second;
}

void RegistryTable::each_under(
    std::string_view prefix,
    const std::function<void(std::string_view, std::string_view)>& visit) const {
  for (auto each = entries_.lower_bound(prefix);
       each != entries_.end() && each->first.starts_with(prefix); ++each) {
    visit(each->first, each->second);
  }
}

bool RegistryTable::has_room_for(const std::vector<RegistryChange>& changes) const {
  size_t written = 0;
  size_t growth = 0;
  for (const RegistryChange& change : changes) {
    if (!change.value) continue;
    const size_t bytes = entry_bytes(change.key, *change.value);
    const size_t had = entries_.contains(change.key) ? entry_bytes(change.key, get(change.key)) : 0;
    written += bytes;
    growth += bytes - std::min(bytes, had);
  }
  return written <= kMostBytes && (growth == 0 || bytes_ + growth <= kMostBytes);
}

bool RegistryTable::set(std::string_view key, std::optional<std::string_view> value) {
  const auto old = entries_.find(key);
  const size_t bytes = bytes_ + (value ? entry_bytes(key, *value) : 0) -
                       (old != entries_.end() ? entry_bytes(key, old->second) : 0);
  // Writes that were under way together may pass the limit, but never what one batch holds.
  if (bytes > kMaxMessageBytes) return false;
  bytes_ = bytes;
  if (old != entries_.end()) entries_.erase(old);
  if (value) entries_.emplace(key, *value);
  return true;
}

}  // namespace freshet
