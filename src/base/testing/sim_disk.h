#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/disk.h"

namespace freshet {

class SimContent;

// A disk in memory that keeps only the promises of base/disk.h. For one thread. The same seed and
// the same calls give the same outcome. Paths are compared as text.
class SimDisk final : public Disk {
 public:
  static constexpr uint64_t kUnlimited = std::numeric_limits<uint64_t>::max();

  explicit SimDisk(uint64_t seed = 0) : random_(seed) {}

  Result<std::unique_ptr<File>> open(const std::string& path) override;
  Result<std::unique_ptr<File>> create(const std::string& path) override;
  Status rename(const std::string& from, const std::string& to) override;
  Status remove(const std::string& path) override;
  Status make_folder(const std::string& folder) override;
  Result<std::vector<std::string>> list(const std::string& folder) override;
  Status sync_folder(const std::string& folder) override;
  Result<std::unique_ptr<FolderLock>> lock(const std::string& folder) override;

  // How many calls have changed or synced something.
  uint64_t write_points() const { return write_points_; }

  // Lets `points` more write points pass. The next one and every call after it fail with kIo,
  // until crash() or restart().
  void lose_power_after(uint64_t points) { power_ends_at_ = write_points_ + points; }
  bool powered() const { return powered_; }

  // The machine starts again: what was not synced is dropped, kept, reordered or torn at sectors.
  // Files that were open fail from now on, and locks are free.
  void crash();

  // Only the process starts again: as crash(), but what was not synced is still there, unsynced.
  void restart();

  // The files may not grow past this many bytes in all.
  void set_capacity(uint64_t bytes) { capacity_ = bytes; }
  uint64_t used_bytes() const;

  // Makes syncs succeed and do nothing, so that a test can show that it would miss them.
  void ignore_syncs(bool ignore) { ignore_syncs_ = ignore; }

  // The next `count` writes each stop half way and fail, even into room that was allocated.
  void fail_writes(uint64_t count, ErrorKind kind) {
    failing_writes_ = count;
    write_error_ = kind;
  }
  void fail_next_sync() { fail_next_sync_ = true; }

  // Runs `other` inside the next read or sync of a file, as another thread might.
  void interleave(std::function<void()> other) { interleaved_ = std::move(other); }

  // These look at and damage files behind the program's back, and are not write points.
  std::map<std::string, std::string> files() const;  // the bytes at each path
  void flip(const std::string& path, uint64_t offset, uint8_t bits = 0xff);
  void put(const std::string& path, const std::string& bytes);

 private:
  class OpenFile;
  class Lock;
  using Names = std::map<std::string, std::shared_ptr<SimContent>>;

  // One atomic change to a folder. Either path may be empty.
  struct NameChange {
    std::string folder;
    std::string removed;
    std::string added;
    std::shared_ptr<SimContent> content;

    void apply(Names& names) const;
  };

  Status check_power(const std::string& path) const;
  Status pass_write_point(const std::string& path);
  Status pass_sync_point(const std::string& path);
  Status check_folder(const std::string& folder) const;
  Result<std::shared_ptr<SimContent>> find(const std::string& path) const;
  void change_name(NameChange change);
  void run_interleaved();

  std::mt19937_64 random_;
  std::set<std::string> folders_;
  std::set<std::string> locked_;
  Names names_;
  Names synced_names_;
  std::vector<NameChange> unsynced_names_;

  uint64_t run_ = 0;  // counts restarts
  uint64_t write_points_ = 0;
  std::optional<uint64_t> power_ends_at_;
  bool powered_ = true;
  uint64_t capacity_ = kUnlimited;
  bool ignore_syncs_ = false;
  uint64_t failing_writes_ = 0;
  ErrorKind write_error_ = ErrorKind::kIo;
  bool fail_next_sync_ = false;
  std::function<void()> interleaved_;
};

}  // namespace freshet
