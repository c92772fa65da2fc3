#include "bytes.h"

#include <simdjson.h>

#include <boost/beast/core/detail/base64.hpp>
#include <cstring>
#include <random>

namespace freshet::sdk {
namespace {

namespace base64 = boost::beast::detail::base64;

constexpr std::string_view kHexDigits = "0123456789abcdef";

bool needs_escape(unsigned char byte) { return byte < ' ' || byte == '"' || byte == '\\'; }

}  // namespace

bool is_utf8(std::string_view bytes) { return simdjson::validate_utf8(bytes); }

bool is_plain(std::string_view bytes) {
  // Eight bytes at a time: each term sets a top bit only if some byte is not plain.
  constexpr uint64_t kOnes = 0x0101010101010101;
  uint64_t found = 0;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    uint64_t word = 0;
    std::memcpy(&word, bytes.data(), 8);
    found |= word | (word - kOnes * ' ') | ((word ^ kOnes * '"') - kOnes) |
             ((word ^ kOnes * '\\') - kOnes);
  }
  for (const unsigned char byte : bytes) found |= needs_escape(byte) ? 0x80 : byte;
  return (found & kOnes * 0x80) == 0;
}

void append_quoted(std::string& out, std::string_view text) {
  out += '"';
  size_t copied = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const unsigned char byte = text[at];
    if (!needs_escape(byte)) continue;
    out += text.substr(copied, at - copied);
    copied = at + 1;
    if (byte < ' ') {
      out += {'\\', 'u', '0', '0', kHexDigits[byte >> 4], kHexDigits[byte & 0xf]};
    } else {
      out += {'\\', text[at]};
    }
  }
  out += text.substr(copied);
  out += '"';
}

std::string to_base64(std::string_view bytes) {
  std::string text(base64::encoded_size(bytes.size()), '\0');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

std::string from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  bytes.resize(base64::decode(bytes.data(), text.data(), text.size()).first);
  return bytes;
}

uint32_t partition_of(std::string_view key, uint32_t partitions) {
  constexpr uint32_t kMultiplier = 0x5bd1e995;
  uint32_t hash = 0x9747b28c ^ static_cast<uint32_t>(key.size());
  for (size_t at = 0; at < key.size(); at += 4) {
    const std::string_view part = key.substr(at, 4);
    uint32_t word = 0;
    for (size_t i = 0; i < part.size(); ++i)
      word |= uint32_t{static_cast<uint8_t>(part[i])} << 8 * i;
    if (part.size() == 4) {
      word *= kMultiplier;
      hash = hash * kMultiplier ^ (word ^ word >> 24) * kMultiplier;
    } else {
      hash = (hash ^ word) * kMultiplier;
    }
  }
  hash = (hash ^ hash >> 13) * kMultiplier;
  return ((hash ^ hash >> 15) & 0x7fffffff) % partitions;
}

std::string random_name() {
  thread_local std::random_device device;
  std::string name;
  while (name.size() < 32) {
    const uint32_t bits = device();
    for (int shift = 0; shift < 32; shift += 4) name += kHexDigits[bits >> shift & 0xf];
  }
  return name;
}

}  // namespace freshet::sdk
