#include "stream/host/compression.h"

#define ZLIB_CONST
#include <lz4frame.h>
#include <snappy-c.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "stream/host/kafka_wire.h"

namespace freshet {
namespace {

Error not_compressed_with(std::string_view codec) {
  return fail(ErrorKind::kDamaged, "the batch is not valid {}", codec);
}

Error inflates_past(size_t most_bytes) {
  return fail(ErrorKind::kTooLarge, "the batch inflates to over {} bytes", most_bytes);
}

struct InflateStep {
  size_t read = 0;
  size_t written = 0;
  bool ends_frame = false;
};

// Drives step(input, room, size of room), which gives nothing for bad input, over every frame.
template <typename Step>
Status inflate_frames(std::string_view codec, std::string_view bytes, size_t most_bytes,
                      std::string& out, Step step) {
  size_t size = 0;
  for (bool ended = false; !ended || !bytes.empty();) {
    if (size == out.size()) {
      out.resize(std::min(most_bytes + 1, 2 * size + 2 * bytes.size() + 1024));
    }
    const std::optional<InflateStep> did = step(bytes, out.data() + size, out.size() - size);
    if (!did || did->read + did->written == 0) return not_compressed_with(codec);
    bytes.remove_prefix(did->read);
    size += did->written;
    ended = did->ends_frame;
    if (size > most_bytes) return inflates_past(most_bytes);
  }
  out.resize(size);
  return {};
}

Status inflate_gzip(std::string_view bytes, size_t most_bytes, std::string& out) {
  constexpr int kGzipHeader = 16;
  z_stream stream{};
  FRESHET_CHECK(inflateInit2(&stream, MAX_WBITS + kGzipHeader) == Z_OK);
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> owner(&stream, inflateEnd);
  const auto step = [&](std::string_view in, char* to, size_t room) -> std::optional<InflateStep> {
    stream.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream.avail_in = in.size();
    stream.next_out = reinterpret_cast<Bytef*>(to);
    stream.avail_out = room;
    const int code = inflate(&stream, Z_NO_FLUSH);
    if (code != Z_OK && code != Z_STREAM_END) return {};
    if (code == Z_STREAM_END) inflateReset(&stream);
    return InflateStep{in.size() - stream.avail_in, room - stream.avail_out, code == Z_STREAM_END};
  };
  return inflate_frames("gzip", bytes, most_bytes, out, step);
}

Status inflate_lz4(std::string_view bytes, size_t most_bytes, std::string& out) {
  LZ4F_dctx* context = nullptr;
  FRESHET_CHECK(!LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)));
  const std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> owner(
      context, LZ4F_freeDecompressionContext);
  const auto step = [&](std::string_view in, char* to, size_t room) -> std::optional<InflateStep> {
    size_t read = in.size();
    const size_t code = LZ4F_decompress(context, to, &room, in.data(), &read, nullptr);
    if (LZ4F_isError(code)) return {};
    return InflateStep{read, room, code == 0};
  };
  return inflate_frames("lz4", bytes, most_bytes, out, step);
}

Status inflate_zstd(std::string_view bytes, size_t most_bytes, std::string& out) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  FRESHET_CHECK(context != nullptr);
  const auto step = [&](std::string_view in, void* to, size_t room) -> std::optional<InflateStep> {
    ZSTD_inBuffer input{in.data(), in.size(), 0};
    ZSTD_outBuffer output{to, room, 0};
    const size_t code = ZSTD_decompressStream(context.get(), &output, &input);
    if (ZSTD_isError(code)) return {};
    return InflateStep{input.pos, output.pos, code == 0};
  };
  return inflate_frames("zstd", bytes, most_bytes, out, step);
}

Status add_snappy_block(std::string_view block, size_t most_bytes, std::string& out) {
  size_t size = 0;
  if (snappy_uncompressed_length(block.data(), block.size(), &size) != SNAPPY_OK) {
    return not_compressed_with("snappy");
  }
  const size_t start = out.size();
  if (size > most_bytes - start) return inflates_past(most_bytes);
  out.resize(start + size);
  if (snappy_uncompress(block.data(), block.size(), out.data() + start, &size) != SNAPPY_OK) {
    return not_compressed_with("snappy");
  }
  return {};
}

// librdkafka sends one bare block. Java's client sends a header, and then blocks after their sizes.
Status inflate_snappy(std::string_view bytes, size_t most_bytes, std::string& out) {
  constexpr std::string_view kJavaMagic("\x82SNAPPY\0", 8);
  if (!bytes.starts_with(kJavaMagic)) return add_snappy_block(bytes, most_bytes, out);
  KafkaReader in(bytes.substr(kJavaMagic.size()));
  in.i64();  // two versions
  while (!in.rest().empty()) FRESHET_TRY(add_snappy_block(in.bytes(), most_bytes, out));
  return in.ok() ? Status() : not_compressed_with("snappy");
}

}  // namespace

Status decompress(Compression codec, std::string_view bytes, size_t most_bytes, std::string& out) {
  out.clear();
  switch (codec) {
    case Compression::kGzip: return inflate_gzip(bytes, most_bytes, out);
    case Compression::kSnappy: return inflate_snappy(bytes, most_bytes, out);
    case Compression::kLz4: return inflate_lz4(bytes, most_bytes, out);
    case Compression::kZstd: return inflate_zstd(bytes, most_bytes, out);
    default:
      return fail(ErrorKind::kUnfit, "there is no compression type {}", static_cast<int>(codec));
  }
}

}  // namespace freshet
