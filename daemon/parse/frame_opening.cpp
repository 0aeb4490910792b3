#include "daemon/parse/frame_opening.hpp"

#include <algorithm>

#include "daemon/parse/scanner.hpp"

namespace ratchetlog {
namespace {

constexpr int kMaxCountDigits = 9;

// A line such as "3 of 5 disks" fits two counts by chance.
constexpr int kCountsThatConvince = 3;

bool skip_pri(Scanner& text) {
  int priority = 0;
  return text.take('<') && text.take_number<1, 3>(priority) && text.take('>');
}

// What the first few bytes suggest. Has no answer if they are too few, unless they are all that there is.
std::optional<FrameOpening> read_count(std::string_view bytes, bool complete) {
  if (bytes.front() < '1' || bytes.front() > '9') return FrameOpening{};
  Scanner text(bytes);
  int number = 0;
  FrameOpening opening;
  if (text.take_number<1, kMaxCountDigits>(number) && text.take(' ')) {
    opening = {Framing::kCountedWithoutPri, static_cast<std::size_t>(number),
               bytes.size() - text.rest().size()};
    if (skip_pri(text)) {
      opening.framing = Framing::kCounted;
      const bool holds_pri = opening.prefix_size + opening.count >= bytes.size() - text.rest().size();
      return holds_pri ? opening : FrameOpening{};
    }
  }
  if (text.at_end() && !complete) return std::nullopt;
  return opening;
}

// The size of `bytes` if there is none.
std::size_t find_line_end(std::string_view bytes, std::size_t from) {
  while (from < bytes.size() && bytes[from] != '\n' && bytes[from] != '\0') ++from;
  return std::min(from, bytes.size());
}

bool opens_with_pri(std::string_view bytes) {
  if (bytes.empty()) return false;
  Scanner text(bytes);
  return skip_pri(text) || read_count(bytes, true).value_or(FrameOpening{}).framing == Framing::kCounted;
}

// After a counted frame a count is believed, unless it would take in a line's end and the next message.
std::optional<bool> counts_after_counted(const FrameStart& start, const FrameOpening& opening) {
  const std::size_t size = opening.prefix_size + opening.count;
  const std::string_view frame = start.bytes.substr(0, size);
  const std::size_t resume = start.examined - std::min(start.examined, FrameOpening::kLongest + 1);
  for (std::size_t end = find_line_end(frame, resume); end < frame.size();
       end = find_line_end(frame, end + 1)) {
    if (opens_with_pri(frame.substr(end + 1))) return false;
  }
  if (frame.size() == size || start.more == FrameStart::More::kTooMuchToHold) return true;
  if (start.more == FrameStart::More::kStreamEnded) return find_line_end(frame, 0) == frame.size();
  return std::nullopt;
}

// Elsewhere it must lead exactly to further counts, before any line ends.
std::optional<bool> counts_after_line(const FrameStart& start) {
  const std::string_view line = start.bytes.substr(0, find_line_end(start.bytes, start.examined));
  const bool line_has_ended = line.size() < start.bytes.size();
  const bool complete = line_has_ended || start.more != FrameStart::More::kMayCome;
  int counts = 0;
  std::size_t at = 0;
  while (at < line.size()) {
    const auto next = read_count(line.substr(at), complete);
    if (!next) return std::nullopt;
    if (next->framing != Framing::kCountedWithoutPri) return next->framing == Framing::kCounted;
    at += next->prefix_size + next->count;
    if (++counts == kCountsThatConvince) {
      if (at <= line.size()) return true;
      break;
    }
  }
  if (!complete) return std::nullopt;
  return !line_has_ended && counts > 1 &&
         (at == line.size() || start.more == FrameStart::More::kTooMuchToHold);
}

}  // namespace

std::optional<FrameOpening> read_frame_opening(const FrameStart& start, Framing previous) {
  const auto opening = read_count(start.bytes, start.more != FrameStart::More::kMayCome);
  if (!opening || opening->framing != Framing::kCountedWithoutPri || previous == Framing::kCountedWithoutPri)
    return opening;
  const auto counts =
      previous == Framing::kCounted ? counts_after_counted(start, *opening) : counts_after_line(start);
  if (!counts) return std::nullopt;
  return *counts ? *opening : FrameOpening{};
}

}  // namespace ratchetlog
