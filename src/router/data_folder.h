#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/disk.h"
#include "catalog/catalog.h"
#include "platform/worker_thread.h"

namespace freshet {

// A locked data folder, with its catalog and a journal for each shard.
class DataFolder {
 public:
  // Founds it if it is new, with `shards` or else one for each core.
  static Result<std::unique_ptr<DataFolder>> open(const std::string& path,
                                                  std::optional<size_t> shards);

  const Catalog& catalog() const { return catalog_; }
  Journal& shard_journal(size_t shard) { return *shards_[shard].journal; }
  std::string shard_path(size_t shard) const { return path_ + "/shard-" + std::to_string(shard); }

  // Waits until it is durable. After a failure, catalog() says whether it got there all the same.
  Status commit(const Catalog& next);

 private:
  struct OpenJournal {
    std::unique_ptr<WorkerThread> writer;
    std::unique_ptr<Journal> journal;
  };

  explicit DataFolder(std::string path);
  Result<OpenJournal> open_journal(const std::string& folder);
  Status read();
  Status open_shards(std::optional<size_t> wanted);

  std::string path_;
  std::unique_ptr<Disk> disk_;
  std::unique_ptr<FolderLock> lock_;
  // The catalog's journal announces through these.
  std::mutex mutex_;
  std::condition_variable announced_;
  uint64_t announcements_ = 0;
  OpenJournal catalog_journal_;
  std::vector<OpenJournal> shards_;
  Catalog catalog_;
};

}  // namespace freshet
