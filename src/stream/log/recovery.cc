#include "stream/log/recovery.h"

#include <optional>
#include <utility>
#include <vector>

#include "stream/log/block.h"
#include "stream/log/segment_reader.h"

namespace freshet {
namespace {

Result<std::vector<uint64_t>> list_segments(Disk& disk, const std::string& folder) {
  FRESHET_ASSIGN(const std::vector<std::string> names, disk.list(folder));
  std::vector<uint64_t> numbers;
  for (const std::string& name : names) {
    if (const std::optional<uint64_t> number = segment_number(name)) numbers.push_back(*number);
  }
  return numbers;
}

// The state file appears whole or not at all.
Result<std::unique_ptr<File>> create_state(Disk& disk, const std::string& folder) {
  const std::string draft = state_path(folder) + ".new";
  FRESHET_ASSIGN(const std::unique_ptr<File> file, disk.create(draft));
  FRESHET_TRY(write_state(*file, {}));
  FRESHET_TRY(file->sync());
  FRESHET_TRY(disk.rename(draft, state_path(folder)));
  return disk.open(state_path(folder));
}

// A state file is durable before the first segment is made, so no crash leaves segments alone.
Result<std::unique_ptr<File>> open_state(Disk& disk, const std::string& folder, bool has_segments) {
  Result<std::unique_ptr<File>> file = disk.open(state_path(folder));
  if (file.ok() || file.error().kind != ErrorKind::kUnknown) return file;
  if (has_segments) return damage_at(state_path(folder), 0, "the file is missing");
  return create_state(disk, folder);
}

struct OpenSegment {
  std::string path;
  std::shared_ptr<File> file;
  SegmentHeader header;
};

Result<OpenSegment> open_segment(Disk& disk, const std::string& folder, uint64_t number) {
  const std::string path = segment_path(folder, number);
  Result<std::unique_ptr<File>> file = disk.open(path);
  if (!file.ok()) {
    if (file.error().kind != ErrorKind::kUnknown) return file.error();
    return damage_at(path, 0, "the file is missing");
  }
  FRESHET_ASSIGN(const SegmentHeader header, read_segment_header(**file, path, number));
  return OpenSegment{path, *std::move(file), header};
}

// Reads the whole segment, which `witness` says ends at `end`.
Result<Segment> check_segment(const OpenSegment& open, const Cursor& end,
                              const std::string& witness) {
  Segment segment(open.header.number, open.header.start);
  SegmentReader reader(open.file, open.path, segment.start(), end.offset, end.offset);
  while (!reader.done()) {
    FRESHET_TRY(reader.next());
    segment.extend(reader.cursor());
  }
  if (segment.end() != end) {
    return damage_at(open.path, end.offset,
                     fmt::format("its entries are not those that {} follows", witness));
  }
  return segment;
}

Status check_segments(Disk& disk, const std::string& folder, RecoveredLog& log) {
  const LogState& state = log.state;
  if (state.last_segment < state.first_segment) return {};
  FRESHET_ASSIGN(OpenSegment open, open_segment(disk, folder, state.first_segment));
  if (open.header.start.sequence != state.first) {
    return damage_at(open.path, 0, "the segment does not start at the log's first position");
  }
  while (open.header.number < state.last_segment) {
    FRESHET_ASSIGN(OpenSegment next, open_segment(disk, folder, open.header.number + 1));
    Cursor end = next.header.start;
    end.offset = next.header.previous_bytes;
    FRESHET_ASSIGN(Segment segment, check_segment(open, end, next.path));
    log.segments.push_back(std::move(segment));
    open = std::move(next);
  }
  FRESHET_ASSIGN(Segment tail, check_segment(open, state.end, state_path(folder)));
  log.segments.push_back(std::move(tail));
  log.tail_file = open.file;
  return {};
}

// After a killed process, the state that was read may be only in the page cache, or in one copy.
// Where even overwriting takes room, syncing what is there has to do.
Status settle_state(Disk& disk, const std::string& folder, const RecoveredLog& log) {
  Status written = write_state(*log.state_file, log.state);
  if (!written.ok() && written.error().kind != ErrorKind::kDiskFull) return written;
  FRESHET_TRY(log.state_file->sync());
  return disk.sync_folder(folder);
}

// None of this needs a sync: what lies outside the state is never read, even if it comes back.
Status drop_leftovers(Disk& disk, const std::string& folder, const RecoveredLog& log,
                      const std::vector<uint64_t>& numbers) {
  for (const uint64_t number : numbers) {
    if (number < log.state.first_segment || number > log.state.last_segment) {
      FRESHET_TRY(disk.remove(segment_path(folder, number)));
    }
  }
  return log.tail_file ? log.tail_file->truncate(log.state.end.offset) : Status();
}

}  // namespace

Result<RecoveredLog> recover_log(Disk& disk, const std::string& folder) {
  FRESHET_TRY(disk.make_folder(folder));
  FRESHET_ASSIGN(const std::vector<uint64_t> numbers, list_segments(disk, folder));
  RecoveredLog log;
  FRESHET_ASSIGN(log.state_file, open_state(disk, folder, !numbers.empty()));
  FRESHET_ASSIGN(log.state, read_state(*log.state_file, state_path(folder)));
  FRESHET_TRY(check_segments(disk, folder, log));
  FRESHET_TRY(settle_state(disk, folder, log));
  FRESHET_TRY(drop_leftovers(disk, folder, log, numbers));
  return log;
}

}  // namespace freshet
