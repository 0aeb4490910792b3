// When two authentic seals contradict each other, this works out which earlier entries become suspect (see
// trust/anchors.hpp). Other checks report the contradiction itself.
#pragma once

#include <map>

#include "verifier/rules/seal_group.hpp"
#include "verifier/rules/trust/anchors.hpp"

namespace ratchetlog {

class AnchorCheck {
 public:
  AnchorCheck(const Request& request, const KeySuccession& given_keys, const TrustedPeriods& trusted,
              Anchors& anchors, Report& report)
      : request_(request), given_keys_(given_keys), trusted_(trusted), anchors_(anchors), report_(report) {}

  // Give every authentic group, in order, before any call below that is about it. False if it does not follow
  // the seal before it, and no break-in that was given explains that.
  [[nodiscard]] bool add(const SealGroup& group);

  // Give every group that is not authentic. The old key may have signed it, on a branch that a fresh key
  // left.
  void add_rejected(const SealGroup& group);

  void match(const Seal& seal) { anchors_.match(seal.number); }

  // The log before seal `at` does not lead to `other`, which is a seal from elsewhere.
  void contradict(std::int64_t at, const Seal& other);

  void finish();

 private:
  struct Agreement {
    std::int64_t last_number = -1;  // Of a seal that this store shares with the history that is shown.
    bool has_parted = false;
  };

  bool check_link(const Seal& seal);
  void compare_copies(const SealGroup& group);
  bool is_explained_by_break_in(const Seal& seal) const;
  void doubt(std::int64_t at, std::int64_t floor);

  const Request& request_;
  const KeySuccession& given_keys_;
  const TrustedPeriods& trusted_;
  Anchors& anchors_;
  Report& report_;
  std::optional<Seal> last_;
  LogKeyPtr last_key_;
  int old_key_checks_left_ = 16;     // Doctored rows must not make each seal cost another signature.
  std::vector<Digest> last_hashes_;  // Of each store's copy of that seal.
  std::map<const PinnedStore*, Agreement> agreements_;
  std::int64_t line_began_ =
      0;  // The first seal since the last fresh key, which no older key can have signed.
  bool has_noted_ = false;
};

}  // namespace ratchetlog
