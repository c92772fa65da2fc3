#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace freshet {

// A crash leaves each aligned block of this size either as it was or as it was written.
inline constexpr size_t kSectorBytes = 512;

// An open file. Threads may use it at once on ranges that do not overlap. Errors name the path,
// and a lack of room is kDiskFull.
class File {
 public:
  virtual ~File() = default;

  // Gives the number of bytes read, which is short only at the end of the file.
  virtual Result<size_t> read(uint64_t offset, std::span<char> into) = 0;

  // A write that fails may have been made in part.
  virtual Status write(uint64_t offset, std::string_view bytes) = 0;

  // Grows the file to `size` with zeros that have room on the disk, or leaves it as it was.
  virtual Status allocate(uint64_t size) = 0;

  virtual Status truncate(uint64_t size) = 0;

  // Makes the bytes and the size survive a crash, but not the name. A failure is always kIo, and
  // trying again proves nothing: the system may have dropped what it could not write.
  virtual Status sync() = 0;
};

// Keeps a folder locked until it ends, or the process does.
class FolderLock {
 public:
  virtual ~FolderLock() = default;
};

// All that we ask of a file system. It must outlive its files and locks. A path that does not
// exist is kUnknown.
class Disk {
 public:
  virtual ~Disk() = default;

  virtual Result<std::unique_ptr<File>> open(const std::string& path) = 0;

  // Makes an empty file, in place of any that has the name.
  virtual Result<std::unique_ptr<File>> create(const std::string& path) = 0;

  // Within one folder, and atomic: it replaces any file named `to`.
  virtual Status rename(const std::string& from, const std::string& to) = 0;

  virtual Status remove(const std::string& path) = 0;

  // Makes the folder and its parents, if they are missing, so that they survive a crash.
  virtual Status make_folder(const std::string& folder) = 0;

  // The names of the files and folders in it, sorted.
  virtual Result<std::vector<std::string>> list(const std::string& folder) = 0;

  // Makes earlier calls of create, rename and remove in it survive a crash. Fails as File::sync.
  virtual Status sync_folder(const std::string& folder) = 0;

  // Fails at once, with kConflict, if the folder is locked. May leave a file named "lock" in it.
  virtual Result<std::unique_ptr<FolderLock>> lock(const std::string& folder) = 0;
};

}  // namespace freshet
