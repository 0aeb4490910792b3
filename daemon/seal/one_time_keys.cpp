// The Sealer's care for schemes whose periods have a fixed run of one-time keys. Every attempt at a seal
// spends a key, whether or not it is committed, and a crash spends all that were reserved. However many are
// lost, the period can still be closed, as its last key is spent on a pledge that outlasts any failure.
#include "daemon/seal/sealer.hpp"

namespace ratchetlog {

bool Sealer::period_is_spent() const {
  return signer().signatures_left() <= Signer::kKeptForClosing || deadline_is_stale_;
}

void Sealer::make_room() {
  finish_closing();
  while (period_is_spent()) close(interval_);
}

void Sealer::reserve_key() {
  settle_store();
  state_.signer.reserve([this] { key_files_.install(signer()); });
}

// A failed commit could still appear after a crash. It would then contradict a pledge, or name a successor
// that saving the key has since unstaged. Besides, a store that cannot be written costs no keys this way.
void Sealer::settle_store() {
  if (store_is_settled_ || !signer().scheme()->signing_changes_state()) return;
  store_.settle();
  store_is_settled_ = true;
}

void Sealer::save_pending_closing(std::optional<Micros> interval) {
  settle_store();
  ChainHead extended = head();
  PendingClosing pending_closing{.seal = begin_closing(extended, host_.wall(), interval).seal,
                                 .token = host_.random_digest(),
                                 .next_secret = sign::Secret::copy_of(tail_.prepare_next())};
  extended.complete(pending_closing.seal, pending_closing.seal.sealed_at, pending_closing.token,
                    pending_closing.next_secret.expose());
  if (hands_over()) pending_closing.successor = state_.next_signer->to_file().encode();
  state_.signer.make_pending_closing(std::move(pending_closing));
  old_secrets_remain_ = true;  // The file without the pledge.
  finish_closing();
}

// Completes what a failure or a crash has left of a closing: saving the key, and committing a pledged seal.
// That seal's deadline may be long past, so the period after it is closed before it takes a message.
void Sealer::finish_closing() {
  erase_old_secrets();
  if (!signer().pending_closing()) return;
  const PendingClosing& pending_closing = *signer().pending_closing();
  if (!state_.next_signer) state_.next_signer = next_keys_.take_next(signer(), false);
  tail_.choose_next(pending_closing.next_secret.expose());
  const Bytes next_secret = tail_.prepare_next();
  if (hands_over()) key_files_.stage(*state_.next_signer);

  ChainHead extended = head();
  Commit closing{.seal = pending_closing.seal};
  if (pending_closing.seal.keeps_frontier) {
    closing.attachments.frontier.assign(extended.tree.nodes().begin(), extended.tree.nodes().end());
    extended.records_since_frontier = 0;
  }
  extended.pruned_before = std::max(extended.pruned_before, pending_closing.seal.extensions.pruned_before);
  end_period(std::move(extended), closing, Digest(pending_closing.token), next_secret,
             {host_.wall(), host_.since_boot()});
}

}  // namespace ratchetlog
