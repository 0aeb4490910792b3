#include "daemon/parse/framer.hpp"

#include <algorithm>
#include <utility>

namespace ratchetlog {
namespace {

// Finds each LF or NUL in a chunk, searching no byte twice for either.
class LineEnds {
 public:
  // The size of `rest` if there is none. Each call's `rest` is a suffix of the one before.
  std::size_t first_in(std::string_view rest) {
    const auto refresh = [rest](const char*& next, char wanted) {
      if (next == nullptr || next < rest.data())
        next = rest.data() + std::min(rest.find(wanted), rest.size());
    };
    refresh(line_feed_, '\n');
    refresh(nul_, '\0');
    return static_cast<std::size_t>(std::min(line_feed_, nul_) - rest.data());
  }

 private:
  const char* line_feed_ = nullptr;
  const char* nul_ = nullptr;
};

}  // namespace

void Framer::feed(std::string_view chunk, const OnFrame& on_frame) {
  LineEnds line_ends;
  while (!chunk.empty()) {
    if (state_ == State::kBetweenFrames) {
      open_frame(chunk, on_frame);
    } else if (state_ == State::kInCounted) {
      const auto missing = static_cast<std::size_t>(count_ - seen_);
      if (missing > chunk.size()) return hold(chunk);
      end_frame(chunk.substr(0, missing), count_, on_frame);
      chunk.remove_prefix(missing);
    } else {
      const std::size_t end =
          rules_ == Rules::kLines ? std::min(chunk.find('\n'), chunk.size()) : line_ends.first_in(chunk);
      if (end == chunk.size()) return hold(chunk);
      end_line(chunk.substr(0, end), chunk[end] == '\n', on_frame);
      chunk.remove_prefix(end + 1);
    }
  }
}

void Framer::finish(const OnFrame& on_frame) {
  while (!opening_.empty()) {
    const FrameStart start{opening_, opening_.size(), FrameStart::More::kStreamEnded};
    begin_held_frame(read_frame_opening(start, framing_).value_or(FrameOpening{}), on_frame);
  }
  end_frame({}, state_ == State::kInCounted ? count_ : seen_, on_frame);
  framing_ = Framing::kLine;
}

// Decides on the framing and consumes the count, or else consumes the whole chunk and waits for more.
void Framer::open_frame(std::string_view& chunk, const OnFrame& on_frame) {
  if (rules_ == Rules::kLines) return begin_frame({});
  const std::size_t most = max_message_ + 2 * FrameOpening::kLongest;
  const std::size_t earlier = opening_.size();
  const std::string_view added = chunk.substr(0, most - earlier);
  if (earlier != 0) opening_ += added;
  const FrameStart start{
      earlier != 0 ? opening_ : added, earlier,
      earlier + added.size() == most ? FrameStart::More::kTooMuchToHold : FrameStart::More::kMayCome};

  const auto opening = read_frame_opening(start, framing_);
  if (opening && earlier == 0) {
    chunk.remove_prefix(opening->prefix_size);
    return begin_frame(*opening);
  }
  chunk.remove_prefix(added.size());
  if (earlier == 0) opening_ = added;
  if (opening) begin_held_frame(*opening, on_frame);
}

void Framer::begin_frame(const FrameOpening& opening) {
  framing_ = opening.framing;
  state_ = framing_ == Framing::kLine ? State::kInLine : State::kInCounted;
  count_ = opening.count;
}

// What was held for the decision may reach into later frames.
void Framer::begin_held_frame(const FrameOpening& opening, const OnFrame& on_frame) {
  std::string held;
  held.swap(opening_);
  begin_frame(opening);
  feed(std::string_view(held).substr(opening.prefix_size), on_frame);
}

void Framer::end_line(std::string_view last_part, bool at_line_feed, const OnFrame& on_frame) {
  const bool ends_in_cr = last_part.empty() ? held_ends_in_cr_ : last_part.back() == '\r';
  end_frame(last_part, seen_ + last_part.size() - (at_line_feed && ends_in_cr ? 1 : 0), on_frame);
}

void Framer::end_frame(std::string_view last_part, std::uint64_t length, const OnFrame& on_frame) {
  std::vector<char> joined;  // Freed on return, so that a quiet connection holds nothing.
  std::string_view bytes = last_part;
  if (seen_ != 0) {
    hold(last_part);
    joined.swap(held_);
    bytes = {joined.data(), joined.size()};
  }
  state_ = State::kBetweenFrames;
  seen_ = 0;
  held_ends_in_cr_ = false;

  bytes = bytes.substr(0, static_cast<std::size_t>(std::min<std::uint64_t>(length, max_message_)));
  if (length != 0) on_frame({.bytes = bytes, .full_length = length > bytes.size() ? length : 0});
}

void Framer::hold(std::string_view part) {
  if (part.empty()) return;
  seen_ += part.size();
  held_ends_in_cr_ = part.back() == '\r';

  part = part.substr(0, max_message_ - held_.size());
  // Left to itself the vector could grow to twice the limit.
  const std::size_t needed = held_.size() + part.size();
  if (needed > held_.capacity())
    held_.reserve(std::min(std::max(needed, 2 * held_.capacity()), max_message_));
  held_.insert(held_.end(), part.begin(), part.end());
}

}  // namespace ratchetlog
