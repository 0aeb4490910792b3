#include "verifier/rules/structure_check.hpp"

namespace ratchetlog {
namespace {

constexpr std::int64_t kBytesCheckedPerMicro = 1000;

}  // namespace

StructureCheck::StructureCheck(PinnedStore& pinned, Workers& workers)
    : pinned_(pinned),
      offer_(
          workers, [this] { is_known_sound_ = pinned_.source().try_check_structure_concurrently(); },
          pinned.source().bytes() / kBytesCheckedPerMicro) {}

// An error must not wait for the rest of the file to be read.
StructureCheck::~StructureCheck() { pinned_.source().cancel_concurrent_reads(); }

void StructureCheck::finish() {
  if (offer_.withdraw() && is_known_sound_) return;
  if (const auto damage = pinned_.source().structural_damage())
    pinned_.report({Fault::kSchema, "the file is damaged: " + *damage});
}

}  // namespace ratchetlog
