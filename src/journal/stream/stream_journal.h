#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "base/disk.h"
#include "base/executor.h"
#include "base/result.h"
#include "journal/journal.h"

namespace freshet {

// The callbacks are called from any thread, and must not call or end the journal.
struct StreamJournalOptions {
  // A file is closed at about this size. Trimming drops whole files.
  uint64_t segment_bytes = 16 << 20;

  // A sync failed, or the log could not be recovered after a failed write: the process must stop.
  // If this returns, the journal is never owned again. Unset, it prints the error and aborts.
  std::function<void(const Error&)> fatal;

  // A write failed. The journal announces that it is lost, and then a new epoch.
  std::function<void(const Error&)> write_failed;
};

// Opens the journal in `folder`, or makes it: a stream with one copy, already owned under a new
// epoch. Damage to durable records, or a newer format, is kDamaged and changes nothing.
//
// The caller holds the lock on the data folder. `executor` writes and syncs; it and `disk` must
// outlive the journal. Ending the journal waits for a write and announcement that are under way,
// drops the records that are still queued, and makes its queued tasks do nothing.
Result<std::unique_ptr<Journal>> open_stream_journal(Disk& disk, Executor& executor,
                                                     std::string folder,
                                                     StreamJournalOptions options = {});

}  // namespace freshet
