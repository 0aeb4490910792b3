// However a RELP stream is split, it gives the same messages and replies, and the replies are valid RELP.
#include <cstdlib>
#include <vector>

#include "daemon/input/socket/relp/session.hpp"

namespace {

struct Outcome {
  std::vector<std::pair<std::string, std::uint64_t>> messages;
  std::string replies;
  std::string fault;

  bool operator==(const Outcome&) const = default;
};

Outcome outcome_of(std::string_view stream, std::size_t chunk_size, std::size_t limit) {
  Outcome outcome;
  ratchetlog::input::RelpSession session(limit);
  for (std::size_t start = 0; start < stream.size(); start += chunk_size) {
    // A copy, so that reading outside the chunk is caught.
    const std::string_view part = stream.substr(start, chunk_size);
    const std::vector<char> chunk(part.begin(), part.end());
    session.feed({chunk.data(), chunk.size()}, [&](const ratchetlog::Frame& frame) {
      if (frame.bytes.size() > limit || (frame.full_length != 0 && frame.full_length <= limit)) std::abort();
      outcome.messages.emplace_back(frame.bytes, frame.full_length);
    });
    if (session.hold_replies()) outcome.replies += session.release();
  }
  if (session.unacknowledged() != 0) std::abort();
  outcome.fault = session.fault();
  return outcome;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  const std::size_t limit = data[0] + 1U;
  const std::string_view stream(reinterpret_cast<const char*>(data) + 2, size - 2);
  const Outcome whole = outcome_of(stream, size, limit);
  if (outcome_of(stream, data[1] % 32U + 1U, limit) != whole) std::abort();

  ratchetlog::input::RelpFramer framer(1024);
  std::size_t count = 0;
  for (std::string_view replies = whole.replies; !replies.empty(); ++count) {
    const auto reply = framer.next(replies);
    if (!reply || reply->command != "rsp") std::abort();
  }
  if (count < whole.messages.size()) std::abort();
  return 0;
}
