// Tells whether a frame is counted or a line. "COUNT <PRI>" is always counted. Without the PRI, "5 hello"
// looks like the line "404 not found", so the frames around it decide. See docs/reference/parsing.md.
//
// Once there is an answer, more bytes do not change it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace ratchetlog {

enum class Framing : std::uint8_t { kLine, kCounted, kCountedWithoutPri };

struct FrameOpening {
  // The size of "999999999 <191>".
  static constexpr std::size_t kLongest = 15;

  Framing framing = Framing::kLine;
  std::size_t count = 0;
  std::size_t prefix_size = 0;  // Of the count and its space.
};

// A stream from the start of a frame on, as far as it has arrived.
struct FrameStart {
  enum class More : std::uint8_t { kMayCome, kStreamEnded, kTooMuchToHold };

  std::string_view bytes;    // Not empty.
  std::size_t examined = 0;  // This many gave no answer in an earlier call.
  More more = More::kMayCome;
};

// Has no answer only if more may come. `previous` is how the frame before it was framed.
std::optional<FrameOpening> read_frame_opening(const FrameStart& start, Framing previous);

}  // namespace ratchetlog
