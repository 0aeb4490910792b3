// Keeps an engine's lanes full of messages of unequal lengths.
#include <algorithm>
#include <utility>

#include "libsign/lanes/engine.hpp"
#include "ratchetlog/sign/error.hpp"
#include "ratchetlog/sign/sha256.hpp"
#include "ratchetlog/sign/sha256_many.hpp"

namespace ratchetlog::sign {
namespace {

// Far more than an engine's width, so that it stays full while the shorter messages drop out.
constexpr std::size_t kMessagesAtOnce = 64;

// Lanes with a number of blocks each. No branch depends on one message's length, which cannot be predicted.
class UnequalLanes {
 public:
  void add(const Lane& lane, std::size_t blocks) {
    lanes_[busy_] = lane;
    blocks_[busy_] = blocks;
    busy_ += blocks > 0 ? 1 : 0;
  }

  void finish(const HashEngine& engine) {
    while (busy_ > 0) {
      const std::size_t count = std::exchange(busy_, 0);
      const std::size_t step = std::ranges::min(std::span(blocks_).first(count));
      engine.compress(std::span(lanes_).first(count), step);
      for (std::size_t i = 0; i < count; ++i)
        add({lanes_[i].to, lanes_[i].blocks + step * kHashBlockSize, lanes_[i].to}, blocks_[i] - step);
    }
  }

 private:
  std::array<Lane, kMessagesAtOnce> lanes_;
  std::array<std::size_t, kMessagesAtOnce> blocks_;
  std::size_t busy_ = 0;
};

// A message is two runs of blocks: its whole ones where they lie, and then a padded copy of the rest.
void hash_side_by_side(const HashEngine& engine, std::span<const Bytes> messages, std::span<Digest> digests) {
  std::array<std::array<std::uint8_t, 2 * kHashBlockSize>, kMessagesAtOnce> ends;
  UnequalLanes whole_blocks;
  UnequalLanes padded_ends;
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const Bytes rest = messages[i].last(messages[i].size() % kHashBlockSize);
    std::copy(rest.begin(), rest.end(), ends[i].data());
    pad_for_hashing(ends[i].data(), rest.size(), messages[i].size());
    digests[i] = kHashStart;
    std::uint8_t* state = digests[i].data();
    whole_blocks.add({state, messages[i].data(), state}, messages[i].size() / kHashBlockSize);
    padded_ends.add({state, ends[i].data(), state}, padded_size(rest.size()) / kHashBlockSize);
  }
  whole_blocks.finish(engine);
  padded_ends.finish(engine);
}

}  // namespace

void HashEngine::hash(std::span<const Bytes> messages, std::span<Digest> digests) const {
  if (messages.size() != digests.size()) throw Error("each message needs one place for its digest");
  if (width == 1) {
    Sha256 alone;
    for (std::size_t i = 0; i < messages.size(); ++i) digests[i] = alone.update(messages[i]).finish();
    return;
  }
  for (std::size_t done = 0; done < messages.size(); done += kMessagesAtOnce) {
    const std::size_t count = std::min(kMessagesAtOnce, messages.size() - done);
    hash_side_by_side(*this, messages.subspan(done, count), digests.subspan(done, count));
  }
}

void sha256_many(std::span<const Bytes> messages, std::span<Digest> digests) {
  hash_engines().front().hash(messages, digests);
}

std::string_view sha256_many_engine() { return hash_engines().front().name; }

}  // namespace ratchetlog::sign
