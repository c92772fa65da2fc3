#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace freshet::sdk {

bool is_utf8(std::string_view bytes);
// Whether it is ASCII that a JSON string holds without escapes.
bool is_plain(std::string_view bytes);
void append_quoted(std::string& out, std::string_view text);

std::string to_base64(std::string_view bytes);
std::string from_base64(std::string_view text);

// Kafka's rule, so that all producers agree on where a key goes.
uint32_t partition_of(std::string_view key, uint32_t partitions);

// 128 random bits, in hexadecimal.
std::string random_name();

}  // namespace freshet::sdk
