// Which key signs which period. A key counts if the verifier was handed it, or if a final closing seal
// of a key that counts names it. What a store says about its keys counts for nothing by itself.
#pragma once

#include <memory>
#include <vector>

#include "schema/log/chain/log_key.hpp"
#include "schema/log/format/redaction.hpp"

namespace ratchetlog {

using LogKeyPtr = std::shared_ptr<LogKey>;

class KeySuccession {
 public:
  // Requires keys of one log. The registry must outlive this.
  KeySuccession(std::vector<LogKeyPtr> handed, const sign::Registry& registry);

  // Null before the first known key's periods. Ask in order: only the newest named key is remembered.
  LogKeyPtr key_for(std::int64_t period) const;

  // Who may redact records of this period: its key's officer, and those that later fresh keys pin.
  std::vector<Digest> officers_for(std::int64_t period) const;
  // Whether one of them signed each of these orders for records of an authentic seal. Events take none.
  [[nodiscard]] bool allows(std::span<const Redaction> orders, const Seal& seal) const;

  // Takes `candidate` if it is the successor that `seal`, authenticated by `signer`, names, and keeps the
  // log's name and policy. Otherwise says why not.
  [[nodiscard]] std::optional<std::string> follow(const Seal& seal, const LogKey& signer,
                                                  const std::optional<PublicKeyFile>& candidate);

 private:
  std::vector<LogKeyPtr> handed_;
  LogKeyPtr named_;
  const sign::Registry* registry_;
};

}  // namespace ratchetlog
