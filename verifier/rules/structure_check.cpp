#include "verifier/rules/structure_check.hpp"

namespace ratchetlog {
namespace {

constexpr std::int64_t kBytesCheckedPerMicro = 1000;

}  // namespace

StructureCheck::StructureCheck(PinnedStore& pinned, Workers& workers)
    : pinned_(pinned),
      offer_(
          workers,
          [this] {
            SideReaders& readers = pinned_.untrusted().side_readers();
            bool is_sound = false;
            const auto check = [&](UntrustedConnection& store) { is_sound = !store.structural_damage(); };
            is_known_sound_ = readers.read(check) && is_sound;
            readers.close_idle();
          },
          pinned.untrusted().bytes() / kBytesCheckedPerMicro) {}

// An error must not wait for the rest of the file to be read.
StructureCheck::~StructureCheck() { pinned_.untrusted().side_readers().switch_to(std::nullopt); }

void StructureCheck::finish() {
  if (offer_.withdraw() && is_known_sound_) return;
  if (const auto damage = pinned_.untrusted().structural_damage())
    pinned_.report({Fault::kSchema, "the file is damaged: " + *damage});
}

}  // namespace ratchetlog
