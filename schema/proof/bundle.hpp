// Chosen records of one or several logs, with all that ties them to the logs' public keys. Of other records
// it holds only salted hashes, their number, and the first and last time in each batch.
// docs/specification/bundles.md gives the bytes.
#pragma once

#include "schema/log/chain/handover.hpp"

namespace ratchetlog {

struct Bundle {
  static constexpr std::size_t kMaxRecords = 100'000;
  static constexpr std::size_t kMaxContent = 45
                                             << 20;  // In base64 that is within the limit of a proof's file.
  static constexpr std::size_t kMaxNote = 64 << 10;

  // Each `nodes_before` or `nodes_after` covers the records since the item before, or those after the last.
  struct Member {
    Buffer nodes_before;
    std::int64_t seq = 0;
    Buffer salt;
    Buffer record;  // An uncompressed block.
  };

  struct Batch {
    Seal seal;
    Buffer signature;
    std::vector<Member> members;  // At least one.
    Buffer nodes_after;
  };

  // What witnesses and time-stamp authorities said of a closing seal, whose tree holds some of the batches.
  struct Attested {
    Seal seal;
    Buffer signature;
    Buffer bookmarks;  // The seal's extension, which a time stamp covers; or nothing.
    std::string lines;
    std::uint32_t first_batch = 0;
    std::vector<Buffer> nodes_before;  // One for each batch from that one on.
    Buffer nodes_after;
  };

  struct Log {
    std::vector<KeyRow> successors;  // Oldest first.
    std::vector<Batch> batches;      // At least one, in order.
    std::vector<Attested> attested;
  };

  std::string note;  // Its maker's words. Nothing vouches for them.
  std::vector<Log> logs;

  Buffer encode() const;
  static std::optional<Bundle> decode(Bytes encoded);

  // Throws Error if it is too large.
  std::string text() const;

  // `parse` takes the text as people save it, and gives nothing if the bundle is damaged.
  [[nodiscard]] static bool is_in(std::string_view text);
  static std::optional<Bundle> parse(std::string_view text);
};

}  // namespace ratchetlog
