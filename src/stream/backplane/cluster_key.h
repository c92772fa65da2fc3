#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "base/ids.h"
#include "base/result.h"

namespace freshet {

inline constexpr size_t kTagBytes = 16;

// Protects the datagrams of one run of one member. A datagram is `clear_bytes` that anybody may
// read, a secret body, and a tag of kTagBytes that vouches for both.
class Cipher {
 public:
  virtual ~Cipher() = default;

  // Encrypts the body in place and fills in the tag. A `number` must never be used twice.
  virtual void seal(uint64_t number, std::span<char> datagram, size_t clear_bytes) = 0;

  // Writes the body to `body`, which has room for it. False if the datagram is not as sealed.
  virtual bool open(uint64_t number, std::string_view datagram, size_t clear_bytes, char* body) = 0;
};

// The secret that all members of a cluster share.
class ClusterKey {
 public:
  virtual ~ClusterKey() = default;

  // Public. Tells a datagram under another key from a garbled one.
  virtual uint32_t fingerprint() const = 0;

  virtual std::unique_ptr<Cipher> cipher(MemberId member, uint64_t run) const = 0;
};

// AES-256-GCM, with a key derived for each run. `secret` is a key file's content: white space
// around it is ignored, and fewer than 16 bytes are refused.
Result<std::unique_ptr<ClusterKey>> make_cluster_key(std::string_view secret);

// A value for BackplaneOptions::run, from the system's random source.
uint64_t random_run();

}  // namespace freshet
