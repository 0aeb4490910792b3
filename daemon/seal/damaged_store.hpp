// A store that is too damaged to append to is kept under another name, unchanged, and the log goes on in a
// new one. That carries on the numbers of seals and records, so that a verifier reads the two as one log.
#pragma once

#include <optional>

#include "daemon/seal/resume.hpp"

namespace ratchetlog {

struct DamagedStore {
  Resumption resumption;  // From what can still be read.
  Layout layout = Layout::kRows;
};

// Both take the key's period, and throw as resume() does, having moved nothing.
DamagedStore set_aside_damaged_store(const Folder& folder, Host& host, std::int64_t period, TailFile& tail,
                                     const sign::Registry& registry);

// Sets aside a store that was marked as damaged, or takes up from a start that crashed while it set one
// aside.
std::optional<DamagedStore> take_up_known_damage(const Folder& folder, Host& host, std::int64_t period,
                                                 TailFile& tail, const sign::Registry& registry);

// For damage that only a write has met: has the next start set the store aside. Throws Error, which says so.
[[noreturn]] void mark_store_as_damaged(const Folder& folder, Host& host, const SqliteError& damage);

}  // namespace ratchetlog
