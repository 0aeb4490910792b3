// Keeps an engine's lanes full of messages of unequal lengths: a lane that finishes takes the next message.
#include <algorithm>
#include <utility>

#include "libsign/lanes/engine.hpp"
#include "ratchetlog/sign/error.hpp"
#include "ratchetlog/sign/sha256.hpp"
#include "ratchetlog/sign/sha256_many.hpp"

namespace ratchetlog::sign {
namespace {

// A message is two runs of blocks: its whole ones where they lie, and then a padded copy of the rest.
class MessageInLane {
 public:
  void begin(Bytes message, Digest& digest, Lane& lane) {
    const Bytes rest = message.last(message.size() % kHashBlockSize);
    std::copy(rest.begin(), rest.end(), end_.data());
    pad_for_hashing(end_.data(), rest.size(), message.size());
    end_blocks_ = padded_size(rest.size()) / kHashBlockSize;
    run_ = message.size() / kHashBlockSize;
    lane = {kHashStart.data(), message.data(), digest.data()};
    if (run_ == 0) turn_to_end(lane);
  }

  std::size_t run() const { return run_; }

  // After a step of at most run() blocks. A run of 0 then means that the digest is ready.
  void advance(std::size_t blocks, Lane& lane) {
    lane.from = lane.to;
    lane.blocks += blocks * kHashBlockSize;
    run_ -= blocks;
    if (run_ == 0) turn_to_end(lane);
  }

 private:
  void turn_to_end(Lane& lane) {
    lane.blocks = end_.data();
    run_ = std::exchange(end_blocks_, 0);
  }

  std::array<std::uint8_t, 2 * kHashBlockSize> end_;
  std::size_t end_blocks_;
  std::size_t run_;
};

}  // namespace

void HashEngine::hash(std::span<const Bytes> messages, std::span<Digest> digests) const {
  if (messages.size() != digests.size()) throw Error("each message needs one place for its digest");
  if (width == 1) {
    Sha256 alone;
    for (std::size_t i = 0; i < messages.size(); ++i) digests[i] = alone.update(messages[i]).finish();
    return;
  }

  // Even a narrow engine gets many lanes: reading a padded copy right after writing it stalls the processor.
  std::array<MessageInLane, kMostLanes> places;
  std::array<MessageInLane*, kMostLanes> held;
  std::array<Lane, kMostLanes> lanes;
  std::size_t next = 0;
  for (; next < std::min(kMostLanes, messages.size()); ++next) {
    held[next] = &places[next];
    held[next]->begin(messages[next], digests[next], lanes[next]);
  }

  for (std::size_t busy = next; busy > 0;) {
    std::size_t blocks = held[0]->run();
    for (std::size_t i = 1; i < busy; ++i) blocks = std::min(blocks, held[i]->run());
    compress(std::span(lanes).first(busy), blocks);
    for (std::size_t i = busy; i-- > 0;) {
      held[i]->advance(blocks, lanes[i]);
      if (held[i]->run() > 0) continue;
      if (next < messages.size()) {
        held[i]->begin(messages[next], digests[next], lanes[i]);
        ++next;
      } else {
        held[i] = held[--busy];
        lanes[i] = lanes[busy];
      }
    }
  }
}

void sha256_many(std::span<const Bytes> messages, std::span<Digest> digests) {
  hash_engines().front().hash(messages, digests);
}

std::string_view sha256_many_engine() { return hash_engines().front().name; }

}  // namespace ratchetlog::sign
