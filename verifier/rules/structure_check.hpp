// SQLite's own check of a store's b-trees, which is one long read, done beside the walk.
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
