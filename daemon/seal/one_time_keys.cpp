// The Sealer's care for schemes whose periods have a fixed run of one-time keys. Every attempt at a seal
// spends a key, whether or not it is committed, and a crash spends all that were reserved. However many are
// lost, the period can still be closed, as its last key is spent on a PendingClosing, which outlasts any
// failure.
#include "daemon/seal/sealer.hpp"

namespace ratchetlog {

bool Sealer::period_is_spent() const {
  return signer().signatures_left() <= Signer::kKeptForClosing || last_closing_.was_pending;
}

void Sealer::make_room() {
  finish_closing();
  while (period_is_spent()) close(interval_);
}

void Sealer::reserve_key() {
  settle_store();
  state_.signer.reserve([this] { key_files_.install(signer()); });
}

// A failed commit could still appear after a crash. It would then contradict a pending closing seal, or name
// a successor that saving the key has since unstaged. Besides, a store that cannot be written costs no keys
// this way.
void Sealer::settle_store() {
  if (signer().scheme()->signing_changes_state()) store_.settle();
}

void Sealer::save_pending_closing(std::optional<Micros> interval) {
  settle_store();
  const SealDraft closing = complete_closing(host_.wall(), interval);
  state_.signer.bind_last_key(
      {.seal = closing.seal(),
       .token = closing.commit.token,
       .next_secret = sign::Secret::copy_of(tail_.prepare_next()),
       .successor = successor() != nullptr ? state_.next_signer->to_file().encode() : sign::Secret()});
  key_files_.mark_outdated();  // In the file the last key is still free.
  finish_closing();
}

// Completes what a failure or a crash has left of a closing: saving the key, and committing a pending seal.
// That seal's deadline may be long past, so the period after it is closed before it takes a message.
void Sealer::finish_closing() {
  erase_old_secrets();
  if (!signer().pending_closing()) return;
  const PendingClosing& pending = *signer().pending_closing();
  if (!state_.next_signer) state_.next_signer = next_keys_.take_next(signer(), false);
  tail_.choose_next(pending.next_secret.expose());
  tail_.prepare_next();
  if (successor() != nullptr) key_files_.stage(*state_.next_signer);
  end_period(head().take_up(pending, successor()),
             {.wall = host_.wall(), .since_boot = host_.since_boot(), .was_pending = true});
}

}  // namespace ratchetlog
