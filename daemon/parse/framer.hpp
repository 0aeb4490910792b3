// Splits a stream into messages by both methods of RFC 6587, chosen anew for each frame. The frames
// do not depend on how the stream is cut into chunks.
//
// A frame that is not counted ends at LF, CRLF or NUL, and is dropped if it is empty.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/parse/frame_opening.hpp"

namespace ratchetlog {

struct Frame {
  std::string_view bytes;         // Valid during the callback.
  std::uint64_t full_length = 0;  // The true length if `bytes` is only the start, otherwise 0.
};

class Framer {
 public:
  using OnFrame = std::function<void(const Frame&)>;

  // kLines is for text files, where counts and NULs are content.
  enum class Rules : std::uint8_t { kRfc6587, kLines };

  // A longer message is cut to `max_message` bytes, which must be at least 1.
  explicit Framer(std::size_t max_message, Rules rules = Rules::kRfc6587)
      : max_message_(max_message), rules_(rules) {}

  // Copies only what belongs to a frame that is not complete yet.
  void feed(std::string_view chunk, const OnFrame& on_frame);

  // The stream has ended, and so has its last frame. A counted one is marked with the length that it
  // announced. The framer is then as new.
  void finish(const OnFrame& on_frame);

  // Bytes held for the frame in progress.
  std::size_t buffered() const { return opening_.size() + held_.size(); }

 private:
  enum class State : std::uint8_t { kBetweenFrames, kInLine, kInCounted };

  void open_frame(std::string_view& chunk, const OnFrame& on_frame);
  void begin_frame(const FrameOpening& opening);
  void begin_held_frame(const FrameOpening& opening, const OnFrame& on_frame);
  void end_line(std::string_view last_part, bool at_line_feed, const OnFrame& on_frame);
  void end_frame(std::string_view last_part, std::uint64_t length, const OnFrame& on_frame);
  void hold(std::string_view part);

  std::size_t max_message_;
  Rules rules_;
  State state_ = State::kBetweenFrames;
  Framing framing_ = Framing::kLine;  // Of the frame in progress, or else of the last one.
  bool held_ends_in_cr_ = false;      // Even if that byte was cut off.
  std::string opening_;               // The start of a frame whose framing is not clear yet.
  std::vector<char> held_;
  std::uint64_t seen_ = 0;  // The frame's length in earlier chunks, cut or not.
  std::uint64_t count_ = 0;
};

}  // namespace ratchetlog
