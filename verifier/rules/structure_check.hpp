// SQLite's own check of a store's b-trees, which is one long read, done beside the walk.
#pragma once

#include "verifier/rules/exhibit.hpp"
#include "verifier/rules/workers.hpp"

namespace ratchetlog {

class StructureCheck {
 public:
  StructureCheck(Exhibit& exhibit, Workers& workers);
  ~StructureCheck();

  // Waits for the check or does it, and reports any damage.
  void finish();

 private:
  Exhibit& exhibit_;
  bool is_known_sound_ = false;
  Workers::Offer offer_;
};

}  // namespace ratchetlog
