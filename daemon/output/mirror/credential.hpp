// How a daemon shows a mirror that it is the log's host. At each start it draws a secret, which stays in
// memory, and seals an event with its hash. The proof of that event holds for whoever has the log's public
// key, so the mirror needs to be told nothing else, and a copy of the store or the settings reveals nothing.
#pragma once

#include "daemon/output/follow/destination.hpp"
#include "schema/store/read_only_store.hpp"

namespace ratchetlog::output {

class ShipCredential {
 public:
  // Requires sodium_init(). The event is to be sealed after the log's first `seals` seals.
  explicit ShipCredential(std::int64_t seals);

  Event event(const std::string& target) const;

  // False until the event is in the store. Throws Error.
  [[nodiscard]] bool find_proof(ReadOnlyStore& store);

  const Digest& secret() const { return secret_; }

  // Both require that the proof was found.
  const Buffer& proof() const { return proof_; }
  const Digest& log() const { return log_; }

 private:
  Digest secret_{};
  std::int64_t next_to_search_;
  Buffer proof_;  // Kept, since the event may be pruned while the daemon runs.
  Digest log_{};
};

}  // namespace ratchetlog::output
