// Follows the chain of step keys (see schema/log/chain/step_keys.hpp). It finds where someone who had the
// period's key cut the log and went on, and works out which records the chain protects.
#pragma once

#include "schema/log/chain/step_keys.hpp"
#include "verifier/rules/chain_check.hpp"

namespace ratchetlog {

class StepCheck {
 public:
  StepCheck(const Request& request, const Scope& scope, const TrustedPeriods& trusted, ChainCheck& chain,
            Report& report)
      : request_(request),
        trusted_(trusted),
        chain_(chain),
        report_(report),
        protection_has_ended_(!scope.is_whole()) {}

  // Takes each seal that is part of the log, before its entries get their labels.
  void add(const SealGroup& group);

  // Whether the seal that was added last broke the chain, and was accepted.
  bool has_accepted(const Digest& hash) const { return accepted_break_ == hash; }

  // Takes the same seal again, once its records have been checked.
  void count_as_protected(const Seal& seal);

  // Requires all findings to have been made.
  void finish();

 private:
  struct LastSeal {
    std::int64_t number;
    std::int64_t end_seq;
    Digest hash;
    Digest key;
  };

  void check_link(const SealGroup& group);
  void check_idle_ends(const SealGroup& group);
  void report_break(const SealGroup& group, std::string_view why);

  const Request& request_;
  const TrustedPeriods& trusted_;
  ChainCheck& chain_;
  Report& report_;
  std::optional<LastSeal> last_;
  std::optional<Digest> accepted_break_;
  std::optional<StepPublicKey> in_force_;  // None if no key is, or if the seal that says so was not seen.
  std::optional<std::int64_t> unbroken_since_;  // The first record of the chain that leads to the last seal.
  bool protection_has_ended_;
};

}  // namespace ratchetlog
