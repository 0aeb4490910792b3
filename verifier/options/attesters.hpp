// From what was typed to the witnesses and time-stamp authorities that the person checking believes.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace ratchetlog {

// As typed.
struct AttestOptions {
  std::vector<std::string> witnesses;
  std::vector<std::string> tsa_roots;
  std::optional<std::string> quorum;
  bool requires_vouching = false;
};

class Attesters;

// Null if none were given. It also takes what they added to these checkpoint files. Throws Error.
std::shared_ptr<const Attesters> load_attesters(const AttestOptions& options,
                                                const std::vector<std::string>& checkpoints = {});

// Whether that checkpoint file is a witness's own copy, with cosignatures and no seal.
[[nodiscard]] bool is_witness_copy(const Attesters* attesters, const std::string& checkpoint);

}  // namespace ratchetlog
