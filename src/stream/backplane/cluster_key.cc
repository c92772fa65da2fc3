#include "stream/backplane/cluster_key.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include <array>
#include <cstring>
#include <string>

#include "base/bytes.h"

namespace freshet {
namespace {

constexpr size_t kLeastSecretBytes = 16;

using KeyBytes = std::array<uint8_t, 32>;

const uint8_t* as_octets(const char* bytes) { return reinterpret_cast<const uint8_t*>(bytes); }
uint8_t* as_octets(char* bytes) { return reinterpret_cast<uint8_t*>(bytes); }

KeyBytes derive_key(std::string_view secret, std::string_view purpose) {
  KeyBytes key{};
  FRESHET_CHECK(HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
                     as_octets(purpose.data()), purpose.size(), key.data(), nullptr) != nullptr);
  return key;
}

class GcmCipher final : public Cipher {
 public:
  explicit GcmCipher(const KeyBytes& key) {
    FRESHET_CHECK(context_ != nullptr);
    FRESHET_CHECK(
        EVP_CipherInit_ex2(context_.get(), EVP_aes_256_gcm(), key.data(), nullptr, 1, nullptr));
  }

  void seal(uint64_t number, std::span<char> datagram, size_t clear_bytes) override {
    const std::string_view covered(datagram.data(), datagram.size() - kTagBytes);
    begin(number, true, nullptr);
    FRESHET_CHECK(transform(covered, clear_bytes, datagram.data() + clear_bytes));
    auto tag = tag_parameter(datagram.data() + covered.size());
    FRESHET_CHECK(EVP_CIPHER_CTX_get_params(context_.get(), tag.data()));
  }

  bool open(uint64_t number, std::string_view datagram, size_t clear_bytes, char* body) override {
    std::array<char, kTagBytes> tag{};
    datagram.copy(tag.data(), kTagBytes, datagram.size() - kTagBytes);
    datagram.remove_suffix(kTagBytes);
    begin(number, false, tag_parameter(tag.data()).data());
    return transform(datagram, clear_bytes, body);
  }

 private:
  static std::array<OSSL_PARAM, 2> tag_parameter(char* tag) {
    return {OSSL_PARAM_construct_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, tag, kTagBytes),
            OSSL_PARAM_construct_end()};
  }

  void begin(uint64_t number, bool encrypt, const OSSL_PARAM* parameters) {
    std::array<uint8_t, 12> nonce{};
    std::memcpy(nonce.data(), &number, sizeof number);
    FRESHET_CHECK(
        EVP_CipherInit_ex2(context_.get(), nullptr, nullptr, nonce.data(), encrypt, parameters));
  }

  bool transform(std::string_view covered, size_t clear_bytes, char* body) {
    EVP_CIPHER_CTX* context = context_.get();
    const uint8_t* in = as_octets(covered.data());
    const auto body_bytes = static_cast<int>(covered.size() - clear_bytes);
    int written = 0;
    return EVP_CipherUpdate(context, nullptr, &written, in, static_cast<int>(clear_bytes)) == 1 &&
           EVP_CipherUpdate(context, as_octets(body), &written, in + clear_bytes, body_bytes) ==
               1 &&
           EVP_CipherFinal_ex(context, as_octets(body) + body_bytes, &written) == 1;
  }

  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context_{EVP_CIPHER_CTX_new(),
                                                                           EVP_CIPHER_CTX_free};
};

class GcmKey final : public ClusterKey {
 public:
  explicit GcmKey(std::string_view secret) : secret_(secret) {
    std::memcpy(&fingerprint_, derive_key(secret_, "freshet fingerprint").data(),
                sizeof fingerprint_);
  }

  uint32_t fingerprint() const override { return fingerprint_; }

  std::unique_ptr<Cipher> cipher(MemberId member, uint64_t run) const override {
    std::string purpose = "freshet datagrams";
    put_fixed(purpose, member);
    put_fixed(purpose, run);
    return std::make_unique<GcmCipher>(derive_key(secret_, purpose));
  }

 private:
  std::string secret_;
  uint32_t fingerprint_ = 0;
};

}  // namespace

Result<std::unique_ptr<ClusterKey>> make_cluster_key(std::string_view secret) {
  constexpr std::string_view kSpace = " \t\r\n";
  secret = secret.substr(0, secret.find_last_not_of(kSpace) + 1);
  if (!secret.empty()) secret.remove_prefix(secret.find_first_not_of(kSpace));
  if (secret.size() < kLeastSecretBytes) {
    return fail(ErrorKind::kMalformed,
                "the cluster key has {} bytes, and needs at least {}: make one with "
                "`head -c 32 /dev/urandom | base64`",
                secret.size(), kLeastSecretBytes);
  }
  return std::unique_ptr<ClusterKey>(std::make_unique<GcmKey>(secret));
}

uint64_t random_run() {
  uint64_t run = 0;
  while (run == 0) FRESHET_CHECK(RAND_bytes(reinterpret_cast<uint8_t*>(&run), sizeof run) == 1);
  return run;
}

}  // namespace freshet
