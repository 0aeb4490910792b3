// The parties whose word counts, and what they said. None of them comes from a store.
#pragma once

#include <variant>

#include "schema/log/attest/cosignature.hpp"
#include "schema/log/attest/time_stamp.hpp"

namespace ratchetlog {

struct Party {
  std::string name;  // Safe to print.
  std::variant<WitnessKey, TsaRoots> proof;
};

struct Vouch {
  std::size_t party = 0;
  Micros time = 0;
  std::optional<Digest> imprint;  // A stamp holds only for the checkpoint that has this one.
};

struct Attestations {
  std::vector<Vouch> vouches;
  std::optional<std::string> fault;          // A line that cannot be what it claims to be.
  std::optional<std::string> foreign_stamp;  // Why a stamp is of none of the parties.
};

// A file given with --checkpoint.
struct GivenCheckpoint {
  std::string path;
  std::string log_name;
  merkle::TreeHead head{};
  bool has_seal = false;
  std::vector<Vouch> vouches;
};

class Attesters {
 public:
  std::vector<Party> parties;
  std::size_t quorum = 0;
  std::vector<GivenCheckpoint> given;  // By rising size.

  // Checks the lines that go with a head_text(). Those of other witnesses are passed over.
  Attestations examine(std::string_view head, std::span<const SignatureLine> lines) const;

 private:
  void examine_stamp(const SignatureLine& line, Attestations& attested_by) const;
};

}  // namespace ratchetlog
