#pragma once

#include <cstdint>
#include <memory>

#include "stream/backplane/cluster_key.h"

namespace freshet {

// Stands in for encryption where speed matters: it notices garbling and other keys, and hides
// nothing.
class ChecksumKey final : public ClusterKey {
 public:
  explicit ChecksumKey(uint32_t secret = 1) : secret_(secret) {}

  uint32_t fingerprint() const override { return secret_; }
  std::unique_ptr<Cipher> cipher(MemberId member, uint64_t run) const override;

 private:
  uint32_t secret_;
};

}  // namespace freshet
