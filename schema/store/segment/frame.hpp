// Each part of a segment is one zstd frame with a checksum. A frame that compresses too well is padded, so
// that the work of reading any segment is bounded by its size.
#pragma once

#include <memory>
#include <span>

#include "schema/base/bytes.hpp"

namespace ratchetlog::segment {

inline constexpr std::size_t kMaxExpansion = 256;

// Of a frame's content. Only the index and a chunk of a single seal may pass the first.
inline constexpr std::size_t kMaxSharedFrame = 8 << 20;
inline constexpr std::size_t kMaxFrame = 96 << 20;

// The content is the parts end to end. Each part is coded by itself, which pays if they differ in kind.
// Throws Error if they are larger than kMaxFrame.
Buffer pack_frame(std::span<const Bytes> parts, int level);

struct FrameContent {
  std::unique_ptr<std::uint8_t[]> memory;
  Bytes bytes;
};

// Nothing if the frame is damaged, or holds more than `most` bytes.
std::optional<FrameContent> unpack_frame(Bytes stored, std::size_t most);

// No frame of that much content is longer.
inline std::size_t longest_frame_for(std::size_t content) { return content + content / 128 + 1024; }

}  // namespace ratchetlog::segment
