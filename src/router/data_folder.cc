#include "router/data_folder.h"

#include <algorithm>
#include <cstdlib>

#include "journal/stream/stream_journal.h"
#include "platform/linux_disk.h"
#include "platform/logging.h"

namespace freshet {
namespace {

constexpr size_t kMaxShards = 256;

}  // namespace

DataFolder::DataFolder(std::string path) : path_(std::move(path)), disk_(make_linux_disk()) {}

Result<std::unique_ptr<DataFolder>> DataFolder::open(const std::string& path,
                                                     std::optional<size_t> shards) {
  if (shards && (*shards == 0 || *shards > kMaxShards)) {
    return fail(ErrorKind::kMalformed, "--shards must be from 1 to {}", kMaxShards);
  }
  std::unique_ptr<DataFolder> folder(new DataFolder(path));
  FRESHET_TRY(folder->disk_->make_folder(path));
  FRESHET_ASSIGN(folder->lock_, folder->disk_->lock(path));
  FRESHET_ASSIGN(folder->catalog_journal_, folder->open_journal(path + "/catalog"));
  folder->catalog_journal_.journal->watch([self = folder.get()] {
    const std::lock_guard lock(self->mutex_);
    ++self->announcements_;
    self->announced_.notify_all();
  });
  FRESHET_TRY(folder->read());
  FRESHET_TRY(folder->open_shards(shards));
  return folder;
}

Result<DataFolder::OpenJournal> DataFolder::open_journal(const std::string& folder) {
  StreamJournalOptions options;
  options.write_failed = [](const Error& error) { log_error(error.message); };
  options.fatal = [](const Error& error) {
    log_error(error.message + "; stopping, since nothing more can be made durable");
    std::_Exit(EXIT_FAILURE);
  };
  OpenJournal opened;
  opened.writer = std::make_unique<WorkerThread>("disk");
  FRESHET_ASSIGN(opened.journal, open_stream_journal(*disk_, *opened.writer, folder, options));
  return opened;
}

Status DataFolder::read() {
  Result<Catalog> catalog = read_catalog(*catalog_journal_.journal);
  if (!catalog.ok()) return catalog.error().at(path_ + "/catalog");
  catalog_ = *std::move(catalog);
  return {};
}

// The catalog's first record comes after the shards' folders, so a missing one has been lost.
Status DataFolder::open_shards(std::optional<size_t> wanted) {
  const bool founding = catalog_.shards == 0;
  if (!founding && wanted && *wanted != catalog_.shards) {
    return fail(ErrorKind::kConflict, "{} was made with --shards {}, which cannot be changed",
                path_, catalog_.shards);
  }
  const size_t cores = std::clamp<size_t>(std::thread::hardware_concurrency(), 1, kMaxShards);
  const size_t count = founding ? wanted.value_or(cores) : catalog_.shards;
  for (size_t shard = 0; shard < count; ++shard) {
    const std::string folder = shard_path(shard);
    if (const auto files = disk_->list(folder); !founding && (!files.ok() || files->empty())) {
      return fail(ErrorKind::kDamaged, "{} is missing or empty; restore it from a backup", folder);
    }
    FRESHET_ASSIGN(OpenJournal opened, open_journal(folder));
    if (founding && opened.journal->state().durable != 0) {
      return fail(ErrorKind::kDamaged, "{} holds data, but {}/catalog is missing or empty", folder,
                  path_);
    }
    shards_.push_back(std::move(opened));
  }
  return founding ? commit({count}) : Status();
}

Status DataFolder::commit(const Catalog& next) {
  Journal& journal = *catalog_journal_.journal;
  const std::optional<Epoch> epoch = journal.state().owned;
  if (!epoch) return fail(ErrorKind::kUnavailable, "the catalog is being recovered");
  FRESHET_ASSIGN(const Position position, append_catalog(journal, *epoch, next));
  for (uint64_t seen = 0;;) {
    const JournalState state = journal.state();
    if (state.owned == epoch && state.durable > position) break;
    if (state.owned && state.owned != epoch) {
      FRESHET_TRY(read());
      return fail(ErrorKind::kUnavailable, "a write to {}/catalog failed", path_);
    }
    std::unique_lock lock(mutex_);
    announced_.wait(lock, [&] { return announcements_ != seen; });
    seen = announcements_;
  }
  catalog_ = next;
  return {};
}

}  // namespace freshet
