// Checks seals that come without their log, as in a proof or a bundle. The keys that the person checking
// trusts lead to each seal's key through the handovers that come with it.
#pragma once

#include "schema/log/chain/handover.hpp"

namespace ratchetlog {

class KeyTrail {
 public:
  struct Signer {
    std::string refusal;  // Empty if the seal is authentic.
    LogKeyPtr key;
  };

  // `trusted` may be of any logs. The registry must outlive this.
  KeyTrail(const Digest& log, std::vector<LogKeyPtr> trusted, const sign::Registry& registry);

  // In the order of their periods. Those up to a trusted key are not needed, and need not hold.
  void follow(const KeyRow& successor);

  // Requires that the successors up to its period were followed, and no later one.
  Signer authenticate(Seal seal, Bytes signature) const;

 private:
  bool is_given(const Digest& key) const;

  Digest log_;
  std::vector<LogKeyPtr> trusted_;
  const sign::Registry& registry_;
  std::optional<KeySuccession> succession_;  // None if no key is of this log.
  bool is_broken_ = false;
};

}  // namespace ratchetlog
