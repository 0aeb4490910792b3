// Whether a bundle holds. It holds whole or not at all.
#pragma once

#include "schema/log/attest/checkpoint.hpp"
#include "schema/log/attest/note.hpp"
#include "schema/log/format/block.hpp"
#include "schema/proof/bundle.hpp"

namespace ratchetlog {

struct CheckedBundle {
  struct Batch {
    Seal seal;
    std::vector<std::pair<std::int64_t, UnpackedBlock>> records;  // Each block has one, after its number.
  };

  // Its seal is authentic, and its tree holds these batches. Who made its lines is not checked.
  struct Attested {
    Checkpoint checkpoint;  // With hidden bookmarks, unless the bundle has them.
    std::vector<SignatureLine> lines;
    std::size_t first_batch = 0;
    std::size_t end_batch = 0;
  };

  struct Log {
    std::string name;
    std::vector<Batch> batches;
    std::vector<Attested> attested;
  };

  std::string refusal;  // Empty if the bundle holds. Otherwise there are no logs.
  std::vector<Log> logs;
};

// `keys` are those that the person checking trusts, of any logs.
CheckedBundle check_bundle(const Bundle& bundle, const std::vector<LogKeyPtr>& keys,
                           const sign::Registry& registry);

}  // namespace ratchetlog
