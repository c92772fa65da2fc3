#include "table/ledger.h"

#include <numeric>

namespace freshet {

IdLedger::Entry* IdLedger::find(std::string_view id) {
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : &found->second;
}

IdLedger::Entry& IdLedger::entry(std::string_view id, TypeId type) {
  if (Entry* found = find(id)) {
    any_clash_ = any_clash_ || found->type != type;
    return *found;
  }
  ++missing_;
  return entries_.emplace(ids_.copy(id), Entry{type}).first->second;
}

void IdLedger::establish(Entry& known, TypeId type, Origin origin) {
  if (known.origin == Origin::kMissing) --missing_;
  any_clash_ = any_clash_ || known.type != type;
  known = {type, origin};
}

void IdLedger::define(std::string_view id, TypeId type) {
  Entry& known = entry(id, type);
  if (known.origin == Origin::kMissing) {
    establish(known, type, Origin::kTable);
  } else {
    any_clash_ = true;
  }
}

void IdLedger::need(std::string_view id, TypeId type) { entry(id, type); }

Status IdLedger::consult(const ExistingNodes& existing) {
  // Even ids of the greatest length, escaped, then fit one request.
  constexpr size_t kIdsAtOnce = 8'000;
  const std::vector<size_t>& counts = existing.count_by_type;
  const size_t total = std::accumulate(counts.begin(), counts.end(), size_t{0});
  if (total == 0) return {};

  std::vector<std::string_view> ids;
  for (const auto& [id, known] : entries_) {
    // A row's own id matters only if it could be taken by another type.
    if (known.origin == Origin::kMissing || counts[known.type] != total) ids.push_back(id);
  }
  for (size_t begin = 0; begin < ids.size(); begin += kIdsAtOnce) {
    const auto some = std::span(ids).subspan(begin, std::min(kIdsAtOnce, ids.size() - begin));
    FRESHET_ASSIGN(const auto types, existing.find(some));
    FRESHET_CHECK(types.size() == some.size());
    for (size_t i = 0; i < some.size(); ++i) {
      if (const auto type = types[i]) establish(*find(some[i]), *type, Origin::kExisting);
    }
  }
  return {};
}

}  // namespace freshet
