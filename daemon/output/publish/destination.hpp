// What a receiver of checkpoints implements: a witness, a time-stamp authority, a folder or a command. A
// checkpoint is a signed summary of the log so far, so only the newest need arrive.
#pragma once

#include <atomic>
#include <memory>

#include "daemon/config/publish_config.hpp"
#include "daemon/seal/folder.hpp"
#include "schema/log/attest/checkpoint.hpp"

namespace ratchetlog::publish {

struct Submission {
  Checkpoint checkpoint;
  std::string attestations;  // The signature lines that it has gathered so far.
};

// When a delivery must give up.
struct DeliveryLimits {
  Micros timeout;  // For each request or command.
  const std::atomic<bool>& cancelled;
};

// A signature line that has been checked, and the time that it states.
struct Attestation {
  std::string line;
  Micros time = 0;
};

// The closing seal that a witness last cosigned. Its next proof starts there.
struct LastCosigned {
  std::int64_t seal = 0;
  Micros sealed_at = 0;
  Micros cosigned_at = 0;
};

// A witness holds a tree that this log does not extend.
class Fork : public Error {
 public:
  using Error::Error;
};

// One thread at a time calls it, and never the event loop's while a delivery runs.
class Destination {
 public:
  virtual ~Destination() = default;

  // Blocks. Throws Error, with a text that is safe to print.
  virtual std::optional<Attestation> deliver(const Submission& submission, const DeliveryLimits& limits) = 0;

  virtual std::optional<LastCosigned> last_cosigned() const { return std::nullopt; }
};

std::shared_ptr<Destination> folder_destination(std::filesystem::path folder);
std::shared_ptr<Destination> command_destination(std::vector<std::string> words);
std::shared_ptr<Destination> authority_client(AttesterConfig config);

// It searches the store for its last cosignature, as far as `look_back` before the first checkpoint.
std::shared_ptr<Destination> witness_client(AttesterConfig config, Folder log, Micros look_back);

}  // namespace ratchetlog::publish
