#include "stream/backplane/testing/checksum_key.h"

#include <array>
#include <cstring>

#include "base/crc32c.h"

namespace freshet {
namespace {

class ChecksumCipher final : public Cipher {
 public:
  explicit ChecksumCipher(uint32_t secret) : secret_(secret) {}

  void seal(uint64_t, std::span<char> datagram, size_t) override {
    const std::string_view covered(datagram.data(), datagram.size() - kTagBytes);
    std::memcpy(datagram.data() + covered.size(), tag(covered).data(), kTagBytes);
  }

  bool open(uint64_t, std::string_view datagram, size_t clear_bytes, char* body) override {
    const std::string_view covered = datagram.substr(0, datagram.size() - kTagBytes);
    covered.copy(body, covered.size() - clear_bytes, clear_bytes);
    return std::memcmp(datagram.data() + covered.size(), tag(covered).data(), kTagBytes) == 0;
  }

 private:
  std::array<uint64_t, 2> tag(std::string_view covered) const {
    return {crc32c(covered, secret_), covered.size()};
  }

  uint32_t secret_;
};

}  // namespace

// The member and the run are in every datagram's header, so the checksum covers them.
std::unique_ptr<Cipher> ChecksumKey::cipher(MemberId, uint64_t) const {
  return std::make_unique<ChecksumCipher>(secret_);
}

}  // namespace freshet
