#include "stream/log/outline.h"

#include "base/check.h"
#include "stream/log/packing.h"

namespace freshet {

Epoch LogOutline::epoch_before(uint64_t offset) const {
  for (size_t i = markers.size(); i-- > 0;) {
    if (markers[i].start.offset < offset) return markers[i].epoch;
  }
  return {};
}

const Placement& LogOutline::placement_at(uint64_t offset) const {
  size_t i = placements.size() - 1;
  while (i > 0 && placements[i].end > offset) --i;
  return placements[i];
}

void LogOutline::note(const LogRecord& record) {
  if (record.kind == RecordKind::kMarker) markers.push_back({record.epoch, record.start});
  if (record.kind == RecordKind::kPlacement) {
    placements.push_back({record.start, record.end().offset});
    FRESHET_CHECK(unpacked(record.batch.payload, placements.back().seats));
  }
}

void LogOutline::cut(uint64_t offset) {
  std::erase_if(markers, [&](const EpochMarker& each) { return each.start.offset >= offset; });
  std::erase_if(placements, [&](const Placement& each) { return each.end > offset; });
}

void LogOutline::trim(LogPoint to) {
  // Some old markers stay, to tell a slow subscriber whether what it saw was cancelled.
  constexpr size_t kOldMarkers = 64;
  first = to;
  while (markers.size() > kOldMarkers && markers[kOldMarkers].start < to) {
    markers.erase(markers.begin());
  }
  while (placements.size() > 1 && placements[1].end <= to.offset) {
    placements.erase(placements.begin());
  }
}

// One appender wrote each epoch, so two logs with the same marker agree until either leaves it.
LogPoint LogOutline::shared_with(const LogOutline& other, LogPoint end) const {
  for (size_t i = markers.size(); i-- > 0; end = markers[i].start) {
    auto theirs = std::ranges::find(other.markers, markers[i].epoch, &EpochMarker::epoch);
    if (theirs == other.markers.end()) continue;
    return ++theirs == other.markers.end() ? end : std::min(end, theirs->start);
  }
  return {};
}

}  // namespace freshet
