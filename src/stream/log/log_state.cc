#include "stream/log/log_state.h"

#include <optional>
#include <string_view>

#include "base/bytes.h"
#include "stream/log/block.h"

namespace freshet {
namespace {

constexpr std::string_view kStateMagic = "FRESHSTA";

void put_epoch(std::string& out, Epoch epoch) {
  put_fixed(out, epoch.counter);
  put_fixed(out, epoch.claimant);
}

Epoch read_epoch(ByteReader& in) {
  return {.counter = in.fixed<uint64_t>(), .claimant = in.fixed<uint64_t>()};
}

std::string encode_state(const LogState& state) {
  std::string body;
  put_fixed(body, state.generation);
  put_epoch(body, state.promise);
  put_epoch(body, state.last_epoch);
  put_fixed(body, state.first_segment);
  put_fixed(body, state.last_segment);
  put_fixed(body, state.first);
  put_cursor(body, state.end);
  return encode_block(kStateMagic, body);
}

LogState decode_state(std::string_view body) {
  ByteReader in(body);
  return {.generation = in.fixed<uint64_t>(),
          .promise = read_epoch(in),
          .last_epoch = read_epoch(in),
          .first_segment = in.fixed<uint64_t>(),
          .last_segment = in.fixed<uint64_t>(),
          .first = in.fixed<PartitionSequence>(),
          .end = read_cursor(in)};
}

}  // namespace

std::string state_path(const std::string& folder) { return folder + "/state"; }

Status write_state(File& file, const LogState& state) {
  const std::string copy = encode_state(state);
  std::string bytes = copy;
  bytes.resize(kSecondStateOffset);
  bytes.append(copy);
  return file.write(0, bytes);
}

Result<LogState> read_state(File& file, const std::string& path) {
  FRESHET_ASSIGN(const Block one, read_block(file, path, 0, kStateMagic));
  FRESHET_ASSIGN(const Block two, read_block(file, path, kSecondStateOffset, kStateMagic));
  std::optional<LogState> latest;
  for (const Block* copy : {&one, &two}) {
    if (copy->body.empty()) continue;
    const LogState state = decode_state(copy->body);
    if (!latest || state.generation > latest->generation) latest = state;
  }
  if (latest) return *latest;
  return damage_at(path, 0,
                   fmt::format("{}, and for the second copy, at offset {}, {}", one.fault,
                               kSecondStateOffset, two.fault));
}

}  // namespace freshet
