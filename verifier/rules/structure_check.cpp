#include "verifier/rules/structure_check.hpp"

namespace ratchetlog {
namespace {

constexpr std::int64_t kBytesCheckedPerMicro = 1000;

}  // namespace

StructureCheck::StructureCheck(Exhibit& exhibit, Workers& workers)
    : exhibit_(exhibit),
      offer_(
          workers,
          [this] {
            SideReaders& readers = exhibit_.evidence().side_readers();
            bool is_sound = false;
            const auto check = [&](EvidenceConnection& store) { is_sound = !store.structural_damage(); };
            is_known_sound_ = readers.read(check) && is_sound;
            readers.close_idle();
          },
          exhibit.evidence().bytes() / kBytesCheckedPerMicro) {}

// An error must not wait for the rest of the file to be read.
StructureCheck::~StructureCheck() { exhibit_.evidence().side_readers().switch_to(std::nullopt); }

void StructureCheck::finish() {
  if (offer_.withdraw() && is_known_sound_) return;
  if (const auto damage = exhibit_.evidence().structural_damage())
    exhibit_.report({Fault::kSchema, "the file is damaged: " + *damage});
}

}  // namespace ratchetlog
