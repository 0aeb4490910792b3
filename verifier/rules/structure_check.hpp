// Looks for damage to a file's structure that the walk's lookups would not show. It can take one long read,
// so another thread does it meanwhile.
#pragma once

#include "verifier/rules/pinned_store.hpp"
#include "verifier/rules/workers.hpp"

namespace ratchetlog {

class StructureCheck {
 public:
  StructureCheck(PinnedStore& pinned, Workers& workers);
  ~StructureCheck();

  // Waits for the check or does it, and reports any damage.
  void finish();

 private:
  PinnedStore& pinned_;
  bool is_known_sound_ = false;
  Workers::Offer offer_;
};

}  // namespace ratchetlog
