#include "base/testing/sim_disk.h"

#include <utility>

#include "base/testing/sim_content.h"

namespace freshet {
namespace {

std::string folder_of(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? std::string() : path.substr(0, slash);
}

}  // namespace

class SimDisk::OpenFile final : public File {
 public:
  OpenFile(SimDisk& disk, std::string path, std::shared_ptr<SimContent> content)
      : disk_(disk), run_(disk.run_), path_(std::move(path)), content_(std::move(content)) {}

  Result<size_t> read(uint64_t offset, std::span<char> into) override {
    disk_.run_interleaved();
    FRESHET_TRY(check_open());
    FRESHET_TRY(disk_.check_power(path_));
    const std::string& bytes = content_->bytes();
    return offset < bytes.size() ? bytes.copy(into.data(), into.size(), offset) : 0;
  }

  Status write(uint64_t offset, std::string_view bytes) override {
    FRESHET_TRY(begin_change(offset + bytes.size()));
    if (disk_.failing_writes_ > 0) {
      --disk_.failing_writes_;
      content_->write(offset, bytes.substr(0, bytes.size() / 2));
      return fail(disk_.write_error_, "cannot write {}: simulated failure", path_);
    }
    content_->write(offset, bytes);
    return {};
  }

  Status allocate(uint64_t size) override {
    FRESHET_TRY(begin_change(size));
    if (size > content_->bytes().size()) content_->resize(size);
    return {};
  }

  Status truncate(uint64_t size) override {
    FRESHET_TRY(begin_change(size));
    content_->resize(size);
    return {};
  }

  Status sync() override {
    disk_.run_interleaved();
    FRESHET_TRY(check_open());
    FRESHET_TRY(disk_.pass_sync_point(path_));
    if (!disk_.ignore_syncs_) content_->sync();
    return {};
  }

 private:
  Status check_open() const {
    if (run_ == disk_.run_) return {};
    return fail(ErrorKind::kIo, "{} was opened before the last restart", path_);
  }

  // For a change after which the file is at least this long.
  Status begin_change(uint64_t size) {
    FRESHET_TRY(check_open());
    FRESHET_TRY(disk_.pass_write_point(path_));
    const uint64_t old_size = content_->bytes().size();
    if (size > old_size && disk_.used_bytes() + (size - old_size) > disk_.capacity_) {
      return fail(ErrorKind::kDiskFull, "the disk is full: cannot grow {}", path_);
    }
    return {};
  }

  SimDisk& disk_;
  uint64_t run_;
  std::string path_;
  std::shared_ptr<SimContent> content_;
};

class SimDisk::Lock final : public FolderLock {
 public:
  Lock(SimDisk& disk, std::string folder)
      : disk_(disk), run_(disk.run_), folder_(std::move(folder)) {}

  ~Lock() override {
    if (run_ == disk_.run_) disk_.locked_.erase(folder_);
  }

 private:
  SimDisk& disk_;
  uint64_t run_;
  std::string folder_;
};

Result<std::unique_ptr<File>> SimDisk::open(const std::string& path) {
  FRESHET_TRY(check_power(path));
  FRESHET_ASSIGN(std::shared_ptr<SimContent> content, find(path));
  return std::unique_ptr<File>(std::make_unique<OpenFile>(*this, path, std::move(content)));
}

Result<std::unique_ptr<File>> SimDisk::create(const std::string& path) {
  FRESHET_TRY(pass_write_point(path));
  FRESHET_TRY(check_folder(folder_of(path)));
  change_name(
      {.folder = folder_of(path), .added = path, .content = std::make_shared<SimContent>()});
  return open(path);
}

Status SimDisk::rename(const std::string& from, const std::string& to) {
  FRESHET_CHECK(folder_of(from) == folder_of(to));
  FRESHET_TRY(pass_write_point(from));
  FRESHET_ASSIGN(std::shared_ptr<SimContent> content, find(from));
  change_name({folder_of(from), from, to, std::move(content)});
  return {};
}

Status SimDisk::remove(const std::string& path) {
  FRESHET_TRY(pass_write_point(path));
  FRESHET_TRY(find(path));
  change_name({.folder = folder_of(path), .removed = path});
  return {};
}

Status SimDisk::make_folder(const std::string& folder) {
  FRESHET_TRY(pass_write_point(folder));
  for (std::string each = folder; !each.empty(); each = folder_of(each)) folders_.insert(each);
  return {};
}

Result<std::vector<std::string>> SimDisk::list(const std::string& folder) {
  FRESHET_TRY(check_power(folder));
  FRESHET_TRY(check_folder(folder));
  std::set<std::string> names;
  const auto note = [&](const std::string& path) {
    if (folder_of(path) == folder) names.insert(path.substr(path.rfind('/') + 1));
  };
  for (const auto& [path, content] : names_) note(path);
  for (const std::string& path : folders_) note(path);
  return std::vector(names.begin(), names.end());
}

Status SimDisk::sync_folder(const std::string& folder) {
  FRESHET_TRY(pass_sync_point(folder));
  if (ignore_syncs_) return {};
  const auto is_here = [&](const NameChange& change) { return change.folder == folder; };
  for (const NameChange& change : unsynced_names_) {
    if (is_here(change)) change.apply(synced_names_);
  }
  std::erase_if(unsynced_names_, is_here);
  return {};
}

Result<std::unique_ptr<FolderLock>> SimDisk::lock(const std::string& folder) {
  FRESHET_TRY(check_power(folder));
  FRESHET_TRY(check_folder(folder));
  if (!locked_.insert(folder).second) {
    return fail(ErrorKind::kConflict, "the folder {} is locked", folder);
  }
  return std::unique_ptr<FolderLock>(std::make_unique<Lock>(*this, folder));
}

void SimDisk::crash() {
  CrashLottery lottery(random_);
  for (const NameChange& change : std::exchange(unsynced_names_, {})) {
    if (lottery.keeps()) change.apply(synced_names_);
  }
  names_ = synced_names_;
  for (const auto& [path, content] : names_) content->crash(random_);
  restart();
}

void SimDisk::restart() {
  ++run_;
  locked_.clear();
  power_ends_at_.reset();
  powered_ = true;
}

uint64_t SimDisk::used_bytes() const {
  uint64_t bytes = 0;
  for (const auto& [path, content] : names_) bytes += content->bytes().size();
  return bytes;
}

std::map<std::string, std::string> SimDisk::files() const {
  std::map<std::string, std::string> files;
  for (const auto& [path, content] : names_) files.emplace(path, content->bytes());
  return files;
}

void SimDisk::flip(const std::string& path, uint64_t offset, uint8_t bits) {
  (*find(path))->flip(offset, bits);
}

void SimDisk::put(const std::string& path, const std::string& bytes) {
  names_[path] = synced_names_[path] = std::make_shared<SimContent>(bytes);
}

void SimDisk::NameChange::apply(Names& names) const {
  names.erase(removed);
  if (content) names[added] = content;
}

void SimDisk::change_name(NameChange change) {
  change.apply(names_);
  unsynced_names_.push_back(std::move(change));
}

void SimDisk::run_interleaved() {
  if (const std::function<void()> other = std::exchange(interleaved_, nullptr)) other();
}

Status SimDisk::check_power(const std::string& path) const {
  if (powered_) return {};
  return fail(ErrorKind::kIo, "cannot use {}: the simulated disk has no power", path);
}

Status SimDisk::pass_write_point(const std::string& path) {
  if (power_ends_at_ == write_points_) powered_ = false;
  FRESHET_TRY(check_power(path));
  ++write_points_;
  return {};
}

Status SimDisk::pass_sync_point(const std::string& path) {
  FRESHET_TRY(pass_write_point(path));
  if (!std::exchange(fail_next_sync_, false)) return {};
  return fail(ErrorKind::kIo, "cannot sync {}: simulated failure", path);
}

Status SimDisk::check_folder(const std::string& folder) const {
  if (folder.empty() || folders_.contains(folder)) return {};
  return fail(ErrorKind::kUnknown, "there is no folder {}", folder);
}

Result<std::shared_ptr<SimContent>> SimDisk::find(const std::string& path) const {
  const auto found = names_.find(path);
  if (found == names_.end()) return fail(ErrorKind::kUnknown, "there is no file {}", path);
  return found->second;
}

}  // namespace freshet
