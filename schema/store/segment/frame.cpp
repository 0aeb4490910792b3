#include "schema/store/segment/frame.hpp"

#include <zstd.h>

#include <functional>

#include "schema/base/error.hpp"

namespace ratchetlog::segment {
namespace {

std::size_t zstd_result(std::size_t result) {
  if (ZSTD_isError(result) != 0) throw Error("zstd: {}", ZSTD_getErrorName(result));
  return result;
}

std::size_t padded_size(std::size_t frame, std::size_t content) {
  return std::max(frame, (content + kMaxExpansion - 1) / kMaxExpansion);
}

// The magic number, and the checksum's bit in the descriptor after it (RFC 8878, section 3.1.1).
bool begins_frame_with_checksum(Bytes stored) {
  ByteReader in(stored);
  return in.integer<std::uint32_t>() == 0x28b52ffd && (in.integer<std::uint8_t>() & 0x04) != 0;
}

}  // namespace

Buffer pack_frame(std::span<const Bytes> parts, int level) {
  std::size_t size = 0;
  for (const Bytes part : parts) size += part.size();
  if (size > kMaxFrame) throw Error("{} bytes are too many for one part of a segment", size);

  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  zstd_result(ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level));
  zstd_result(ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1));
  zstd_result(ZSTD_CCtx_setPledgedSrcSize(context.get(), size));
  Buffer stored(longest_frame_for(size));
  ZSTD_outBuffer out{stored.data(), stored.size(), 0};
  for (const Bytes& part : parts) {
    ZSTD_inBuffer in{part.data(), part.size(), 0};
    const ZSTD_EndDirective then = &part == &parts.back() ? ZSTD_e_end : ZSTD_e_flush;
    if (zstd_result(ZSTD_compressStream2(context.get(), &out, &in, then)) != 0)
      throw Error("zstd: a frame outgrew its bound");
  }
  stored.resize(out.pos);
  stored.resize(padded_size(out.pos, size));
  return stored;
}

std::optional<FrameContent> unpack_frame(Bytes stored, std::size_t most) {
  if (!begins_frame_with_checksum(stored)) return std::nullopt;
  const auto claimed = ZSTD_getFrameContentSize(stored.data(), stored.size());
  const std::size_t frame = ZSTD_findFrameCompressedSize(stored.data(), stored.size());
  if (claimed > most || ZSTD_isError(frame) != 0) return std::nullopt;
  const auto size = static_cast<std::size_t>(claimed);
  if (stored.size() != padded_size(frame, size) ||
      !std::ranges::all_of(stored.subspan(frame), std::logical_not()))
    return std::nullopt;

  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  auto memory = std::make_unique_for_overwrite<std::uint8_t[]>(size);
  if (ZSTD_decompressDCtx(context.get(), memory.get(), size, stored.data(), frame) != size)
    return std::nullopt;
  const Bytes bytes(memory.get(), size);
  return FrameContent{std::move(memory), bytes};
}

}  // namespace ratchetlog::segment
