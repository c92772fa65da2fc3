#include "journal/stream/stream_journal.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "stream/log/segment_log.h"

namespace freshet {
namespace {

static_assert(kMaxRecordBytes <= kMaxPayloadBytes);

[[noreturn]] void print_and_abort(const Error& error) {
  std::fputs(("freshet: " + error.message + "\n").c_str(), stderr);
  std::abort();
}

// The owner is the partition's only producer and its appender, so no lane comes between them.
Message message_at(PartitionSequence sequence, std::string_view record) {
  return {.producer = {.sequence = ProducerSequence{static_cast<uint64_t>(sequence)}},
          .partition = {.sequence = sequence},
          .payload = record};
}

Status store_promise(SegmentLog& log) {
  const Flush flush = log.begin_flush();
  if (const std::optional<FlushFailure> failure = flush.run()) return failure->error;
  log.finish_flush(flush);
  return {};
}

class StreamJournal final : public Journal {
 public:
  StreamJournal(Disk& disk, Executor& executor, std::string folder, StreamJournalOptions options)
      : disk_(disk), executor_(executor), folder_(std::move(folder)), options_(std::move(options)) {
    if (!options_.fatal) options_.fatal = print_and_abort;
  }

  ~StreamJournal() override {
    const std::lock_guard lock(gate_->mutex);
    gate_->open = false;
  }

  // Opens the log, and owns it under an epoch later than any before.
  Status claim();

  void watch(std::function<void()> announce) override;
  JournalState state() override;
  Status reserve(size_t records, size_t bytes) override;
  Result<Position> append(Epoch epoch, std::string_view record) override;
  Result<std::vector<std::string>> read(Position from, size_t max_bytes) override;
  void trim(Position position) override;

 private:
  // Outlives the journal in its queued tasks. A task holds the mutex while it runs.
  struct Gate {
    std::mutex mutex;
    bool open = true;
  };

  // These need `mutex_`.
  bool promise_is_stored() const { return log_->synced().promise == epoch_; }
  Error not_owned() const;
  Status make_room(size_t records, size_t bytes);
  void schedule_commit(std::unique_lock<std::mutex> lock);

  Result<std::optional<SegmentReader>> reader_at(Position from, size_t wanted_bytes);
  void post_guarded(std::function<void()> task);

  // These run on the executor.
  void commit();
  void recover(const Error& error);
  void stop(const Error& error);
  void announce();

  Disk& disk_;
  Executor& executor_;
  const std::string folder_;
  StreamJournalOptions options_;
  const std::shared_ptr<Gate> gate_ = std::make_shared<Gate>();

  // Guards what follows. The executor never holds it while it waits for the disk.
  std::mutex mutex_;
  std::unique_ptr<SegmentLog> log_;
  Epoch epoch_;  // the last that was claimed
  bool owned_ = false;
  bool commit_queued_ = false;
  std::function<void()> announce_;
};

Status StreamJournal::claim() {
  FRESHET_ASSIGN(std::unique_ptr<SegmentLog> log,
                 SegmentLog::open(disk_, folder_, options_.segment_bytes));
  const Epoch epoch{.counter = std::max(epoch_, log->synced().promise).counter + 1};
  log->promise(epoch);
  // A full disk only puts this off until the first write, so that the log can still be read.
  Status stored = store_promise(*log);
  if (!stored.ok() && stored.error().kind != ErrorKind::kDiskFull) return stored;

  const std::lock_guard lock(mutex_);
  log_.swap(log);
  epoch_ = epoch;
  owned_ = true;
  return {};
}

void StreamJournal::watch(std::function<void()> announce) {
  const std::lock_guard lock(mutex_);
  announce_ = std::move(announce);
}

JournalState StreamJournal::state() {
  const std::lock_guard lock(mutex_);
  return {.owned = owned_ ? std::optional(epoch_) : std::nullopt,
          .first = static_cast<Position>(log_->first()),
          .durable = static_cast<Position>(log_->synced().end.sequence)};
}

Error StreamJournal::not_owned() const {
  return fail(ErrorKind::kUnavailable, "{}: the journal was lost when a write failed", folder_);
}

Status StreamJournal::reserve(size_t records, size_t bytes) {
  const std::lock_guard lock(mutex_);
  return owned_ ? make_room(records, bytes) : not_owned();
}

Status StreamJournal::make_room(size_t records, size_t bytes) {
  // No commit is under way here, since nothing is appended or trimmed before the promise is stored.
  if (!promise_is_stored()) {
    const Status stored = store_promise(*log_);
    if (!stored.ok() && stored.error().kind != ErrorKind::kDiskFull) {
      owned_ = false;
      post_guarded([this, error = stored.error()] { stop(error); });
    }
    FRESHET_TRY(stored);
  }
  const bool needs_marker = log_->last_epoch() != epoch_;
  return log_->reserve(records + (needs_marker ? 1 : 0), bytes);
}

Result<Position> StreamJournal::append(Epoch epoch, std::string_view record) {
  if (record.size() > kMaxRecordBytes) {
    return fail(ErrorKind::kTooLarge, "a record of {} bytes is over the journal's limit of {}",
                record.size(), kMaxRecordBytes);
  }
  std::unique_lock lock(mutex_);
  if (!owned_ || epoch != epoch_) return not_owned();
  FRESHET_TRY(make_room(1, record.size()));
  // The marker waits for the epoch's first record, so that opening a journal takes no room.
  if (log_->last_epoch() != epoch) FRESHET_TRY(log_->append({.epoch = epoch}));
  const PartitionSequence sequence = log_->end().sequence;
  FRESHET_TRY(log_->append({.epoch = epoch, .message = message_at(sequence, record)}));
  schedule_commit(std::move(lock));
  return static_cast<Position>(sequence);
}

Result<std::vector<std::string>> StreamJournal::read(Position from, size_t max_bytes) {
  std::vector<std::string> records;
  size_t bytes = 0;
  const auto wants_more = [&] { return records.empty() || bytes < max_bytes; };
  while (wants_more()) {
    const Position next = from + records.size();
    FRESHET_ASSIGN(auto reader, reader_at(next, max_bytes - bytes));
    if (!reader) break;
    while (wants_more() && !reader->done()) {
      FRESHET_ASSIGN(const Entry entry, reader->next());
      if (entry.message && entry.message->partition.sequence >= PartitionSequence{next}) {
        bytes += records.emplace_back(entry.message->payload).size();
      }
    }
  }
  return records;
}

// Gives none past the durable records.
Result<std::optional<SegmentReader>> StreamJournal::reader_at(Position from, size_t wanted_bytes) {
  const std::lock_guard lock(mutex_);
  const PartitionSequence sequence{from};
  if (sequence < log_->first()) {
    return fail(ErrorKind::kGone, "position {} is no longer kept; the oldest is {}", from,
                static_cast<Position>(log_->first()));
  }
  if (sequence >= log_->synced().end.sequence) return std::optional<SegmentReader>();
  FRESHET_ASSIGN(SegmentReader reader, log_->read_near(sequence, wanted_bytes));
  return std::optional(std::move(reader));
}

void StreamJournal::trim(Position position) {
  std::unique_lock lock(mutex_);
  if (!owned_ || !promise_is_stored()) return;
  log_->trim(PartitionSequence{position});
  schedule_commit(std::move(lock));
}

void StreamJournal::schedule_commit(std::unique_lock<std::mutex> lock) {
  if (commit_queued_ || !log_->needs_flush()) return;
  commit_queued_ = true;
  lock.unlock();
  post_guarded([this] { commit(); });
}

void StreamJournal::post_guarded(std::function<void()> task) {
  executor_.post([gate = gate_, task = std::move(task)] {
    const std::lock_guard lock(gate->mutex);
    if (gate->open) task();
  });
}

void StreamJournal::commit() {
  std::unique_lock lock(mutex_);
  commit_queued_ = false;
  // A commit that was queued under a lost epoch leaves the new promise to make_room.
  if (!owned_ || !promise_is_stored() || !log_->needs_flush()) return;
  const Flush flush = log_->begin_flush();
  lock.unlock();

  const std::optional<FlushFailure> failure = flush.run();

  lock.lock();
  if (failure) {
    owned_ = false;
  } else {
    log_->finish_flush(flush);
  }
  lock.unlock();
  if (!failure) {
    announce();
  } else if (failure->in_sync) {
    stop(failure->error);
  } else {
    recover(failure->error);
  }
}

void StreamJournal::recover(const Error& error) {
  if (options_.write_failed) options_.write_failed(error);
  announce();
  if (const Status claimed = claim(); claimed.ok()) {
    announce();
  } else {
    stop(claimed.error());
  }
}

void StreamJournal::stop(const Error& error) {
  options_.fatal(error);
  announce();
}

void StreamJournal::announce() {
  std::unique_lock lock(mutex_);
  const std::function<void()> watcher = announce_;
  lock.unlock();
  if (watcher) watcher();
}

}  // namespace

Result<std::unique_ptr<Journal>> open_stream_journal(Disk& disk, Executor& executor,
                                                     std::string folder,
                                                     StreamJournalOptions options) {
  auto journal =
      std::make_unique<StreamJournal>(disk, executor, std::move(folder), std::move(options));
  FRESHET_TRY(journal->claim());
  return std::unique_ptr<Journal>(std::move(journal));
}

}  // namespace freshet
