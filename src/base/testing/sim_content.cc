#include "base/testing/sim_content.h"

#include <utility>

#include "base/check.h"
#include "base/disk.h"

namespace freshet {

void SimContent::Change::apply(std::string& file) const {
  if (bytes.empty() || file.size() < offset + bytes.size()) file.resize(offset + bytes.size());
  file.replace(offset, bytes.size(), bytes);
}

void SimContent::add(Change change) {
  change.apply(seen_);
  unsynced_.push_back(std::move(change));
}

void SimContent::write(uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, kSectorBytes - offset % kSectorBytes);
    add({offset, std::string(piece)});
    offset += piece.size();
    bytes.remove_prefix(piece.size());
  }
}

void SimContent::resize(uint64_t size) { add({size, {}}); }

void SimContent::sync() {
  for (const Change& change : unsynced_) change.apply(synced_);
  unsynced_.clear();
}

void SimContent::crash(std::mt19937_64& random) {
  if (unsynced_.empty()) return;
  if (random() % 2 == 0) {
    // Not std::shuffle, whose outcome differs between standard libraries.
    for (size_t i = 1; i < unsynced_.size(); ++i) {
      std::swap(unsynced_[i], unsynced_[random() % (i + 1)]);
    }
  }
  CrashLottery lottery(random);
  for (const Change& change : unsynced_) {
    if (lottery.keeps()) change.apply(synced_);
  }
  unsynced_.clear();
  seen_ = synced_;
}

void SimContent::flip(uint64_t offset, uint8_t bits) {
  FRESHET_CHECK(offset < seen_.size());
  for (std::string* file : {&seen_, &synced_}) {
    if (offset < file->size()) (*file)[offset] = static_cast<char>((*file)[offset] ^ bits);
  }
}

}  // namespace freshet
