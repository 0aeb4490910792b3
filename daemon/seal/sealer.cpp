#include "daemon/seal/sealer.hpp"

#include "daemon/seal/fresh_key_file.hpp"

namespace ratchetlog {

Sealer::Sealer(const FolderLock& lock, Host& host, const sign::Registry& registry, Observer observer)
    : Sealer(lock.folder(), host, registry, KeyFiles(lock.folder(), host).load(registry),
             std::move(observer)) {}

Sealer::Sealer(const Folder& folder, Host& host, const sign::Registry& registry, Signer signer,
               Observer observer)
    : folder_(folder),
      host_(host),
      observer_(std::move(observer)),
      damaged_(take_up_known_damage(folder, host, signer.period(), tail_, registry)),
      store_(open_store(signer.period(), registry)),
      state_(damaged_ ? std::move(damaged_->resumption)
                      : resume(folder, std::move(signer), key_files_, tail_, store_.queries(), registry)) {
  resume_step_keys(state_, steps_, store_.queries());
  // Healing must write the keys as they were found.
  if (folder.passphrase && key_files_.is_encrypted() == false) write_keys_with(nullptr);
  // With the store, the seal that named this key is gone too, so verifiers will need its file.
  if ((damaged_ || !state_.last_seal) && key_at_start_.succession && !key_at_start_.is_fresh())
    publish_key_file(folder, host, key_at_start_);
}

Sealer::Sealer(NewLog, const Folder& folder, Host& host, Signer first_key)
    : folder_(folder), host_(host), store_(folder, host), state_{std::move(first_key)} {}

// For the constructor, so it may use only the members before `store_`.
LiveStore Sealer::open_store(std::int64_t period, const sign::Registry& registry) {
  try {
    return {folder_, host_, damaged_ ? damaged_->layout : Layout::kRows, EndCheck::kRequire};
  } catch (const SqliteError& error) {
    if (error.code() != SQLITE_CORRUPT) throw;
  }
  damaged_ = set_aside_damaged_store(folder_, host_, period, tail_, registry);
  return {folder_, host_, damaged_->layout};
}

void Sealer::create(const FolderLock& lock, Host& host, Signer first_key) {
  Sealer sealer(NewLog(), lock.folder(), host, std::move(first_key));
  const PublicKeyFile& key = sealer.signer().public_key();
  sealer.note({"created", fmt::format("created log {} with scheme {}, fingerprint {}", key.name, key.scheme,
                                      key.fingerprint())});
  sealer.tail_.prepare_next();
  sealer.tail_.move_on();
  sealer.stop();
}

void Sealer::start(Micros interval) {
  interval_ = interval;
  heal();
  describe_start();
  if (folder_.passphrase && !key_files_.encrypts()) encrypt_keys();
  if (state_.discontinuity) close(interval);
  close_period(interval);
  // A crash may have left a signed stop on the disk, outside the log. The thief of the next period's key
  // could put it in, and go on from there with no step key. So that period takes no message.
  if (state_.last_seal && !state_.last_seal->stops()) close(interval);
  publish_fresh_key_files(folder_, host_, key_at_start_, store_.queries());
  unlink(folder_.init_marker().c_str());
}

void Sealer::heal() {
  // A kill may have left the last seal unsynced, and no key must get ahead of it.
  if (signer().period() < head().next.period || head().step_key) store_.settle();
  if (signer().period() < head().next.period) state_.signer = next_keys_.take_next(signer(), false);
  key_files_.mark_outdated();
  finish_closing();
  last_closing_.was_pending = false;  // A start closes the period anyway.

  // This comes before the first closing seal, so the main file by itself ends in a bygone period.
  store_.remove_copied_secret();
}

void Sealer::write_keys_with(const sign::PassphrasePtr& passphrase) {
  key_files_.write_with(passphrase);
  steps_.write_with(passphrase);
}

// secret.key goes first, so a start that needs no passphrase for it needs none for the step key.
void Sealer::encrypt_keys() {
  write_keys_with(folder_.passphrase);
  key_files_.mark_outdated();
  note({"key-encrypted", "the key is encrypted from now on, and every start needs its passphrase"});
  key_files_.make_room_for(signer());
  erase_old_secrets();
}

// A start that fails is repeated, but described only once.
void Sealer::describe_start() {
  const std::optional<StartConditions> found = std::exchange(undescribed_start_, std::nullopt);
  if (!found) return;
  const std::vector<Event> events = start_events(state_, *found, store_.owes_checkpoint(), host_.wall());
  if (observer_) std::ranges::for_each(events, observer_);
  events_.add_first(events, host_.wall());
}

void Sealer::catch_up() {
  finish_closing();
  state_.signer.prepare();
  if (store_.retry_checkpoint()) note({"wal-emptied", "the WAL has been emptied"});
}

void Sealer::note(const Event& event) {
  if (observer_) observer_(event);
  events_.add(event, host_.wall());
}

void Sealer::seal_events() {
  while (!events_.records().empty()) {
    make_room();  // First, as a closing can add an event.
    seal(SealKind::kEvents, events_.records(), {});
    if (const std::optional<Event> summary = events_.clear()) note(*summary);
  }
}

void Sealer::seal_now(std::span<const Event> events, const Bookmarks& moved) {
  Arena texts;
  std::vector<Record> records;
  records.reserve(events.size());
  for (const Event& event : events) records.push_back(event.to_record(host_.wall(), texts));
  seal(SealKind::kEvents, records, moved);
}

void Sealer::seal_messages(std::span<const Record> records, const Bookmarks& moved,
                           std::optional<PreparedRecords> ahead) {
  seal(SealKind::kMessages, records, moved, std::move(ahead));
}

// If no thread is to be had, std::async leaves the work for whoever asks for the result.
std::future<PreparedRecords> Sealer::prepare_ahead(std::int64_t first_seq, std::span<const Record> records) {
  return std::async(PreparedRecords::of, first_seq, records, host_.random_digest(),
                    store_.queries().layout());
}

void Sealer::seal(SealKind kind, std::span<const Record> records, const Bookmarks& moved,
                  std::optional<PreparedRecords> prepared) {
  make_room();
  // A closing has failed. With its secret, a thief who finds that seal could put it in place of this batch.
  if (tail_.has_next()) {
    store_.settle();
    tail_.drop_next();
  }
  reserve_key();
  if (!prepared || !prepared->are(head().next.seq, records))
    prepared =
        PreparedRecords::of(head().next.seq, records, host_.random_digest(), store_.queries().layout());
  const StepKey& step_key = steps_.key();
  SealDraft batch = head().draft_batch(signer(), host_.wall(), kind, *std::move(prepared), moved);
  batch.complete({host_.random_digest(), tail_.current()}, &step_key);
  commit(batch);
  records_in_period_ += std::ssize(records);
}

void Sealer::commit(SealDraft& draft) {
  draft.sign(state_.signer);
  store_.commit(draft.commit, signer().public_key());
  state_.head = std::move(draft.head);
  steps_.follow(draft.seal());
}

void Sealer::close_period(Micros interval) {
  seal_events();
  close(interval);
}

double Sealer::rekey(const sign::SchemePtr& scheme, Micros interval) {
  if (rekey_ == Rekey::kNone) {
    make_room();
    const double done = next_keys_.work_on_successor(scheme);
    if (done < 1) return done;
    seal_events();
    rekey_ = Rekey::kBegun;
  }
  finish_closing();
  if (rekey_ == Rekey::kBegun) close(interval, true);
  rekey_ = Rekey::kNone;
  return 1;
}

std::string Sealer::give_up_rekey() {
  const Rekey reached = std::exchange(rekey_, Rekey::kNone);
  if (reached == Rekey::kCommitted || (reached == Rekey::kBegun && signer().pending_closing()))
    return "the change of key cannot be undone, and is completed as soon as the log can be written";
  if (reached == Rekey::kBegun) {
    state_.next_signer.reset();
    try {
      store_.settle();
    } catch (const SqliteError& error) {
      // A full disk refuses a commit before it is whole. After other errors it may be on the disk.
      if (error.code() != SQLITE_FULL) return "the key stays, unless the daemon crashes before its next seal";
    }
  }
  return "the key stays as it was";
}

void Sealer::stop() {
  seal_events();
  close(std::nullopt);
}

void Sealer::close(std::optional<Micros> interval, bool to_successor) {
  finish_closing();
  interval_ = interval.value_or(interval_);
  if (!state_.next_signer || (to_successor && successor() == nullptr))
    state_.next_signer = next_keys_.take_next(signer(), to_successor);
  if (signer().signatures_left() == 1) return save_pending_closing(interval);
  reserve_key();

  // 1. All that the closing seal commits to is durable before it is.
  if (successor() != nullptr) key_files_.stage(*state_.next_signer);
  const ClosingTime now{host_.wall(), host_.since_boot()};
  end_period(complete_closing(now.wall, interval), now);
}

const PublicKeyFile* Sealer::successor() const {
  return state_.next_signer->identity() != signer().identity() ? &state_.next_signer->public_key() : nullptr;
}

// Also makes the next period's secret durable.
SealDraft Sealer::complete_closing(Micros now, std::optional<Micros> interval) {
  const StepKey& step_key = steps_.key();
  const auto deadline = interval ? std::optional(now + *interval) : std::nullopt;
  SealDraft closing = head().draft_closing(signer(), now, {deadline, state_.discontinuity, successor()});

  // After a failed attempt the next secret is fixed, and cannot be part of another signature.
  if (!closing.is_idle_closing(step_key) || tail_.has_next()) {
    closing.complete({host_.random_digest(), tail_.prepare_next()}, &step_key);
    return closing;
  }
  const sign::Secret proof =
      step_key.sign_unrepeatably(idle_closing_message(closing.seal()), random_seed(host_).expose());
  tail_.choose_next(proof.expose().last(kPeriodSecretSize));
  closing.complete({ByteReader(proof.expose()).digest(), tail_.prepare_next()}, nullptr);
  return closing;
}

void Sealer::end_period(SealDraft closing, ClosingTime now) {
  // 2. The closing seal.
  commit(closing);
  const Seal& seal = closing.seal();

  // 3. The old keys and secret go: from memory, then from the disk.
  state_.signer = *std::exchange(state_.next_signer, std::nullopt);
  if (seal.extensions.successor && rekey_ == Rekey::kBegun) rekey_ = Rekey::kCommitted;
  if (seal.extensions.discontinuity) state_.discontinuity.reset();
  tail_.move_on();
  key_files_.mark_outdated();
  last_closing_ = now;
  last_closing_.interval = seal.deadline.value_or(seal.sealed_at) - seal.sealed_at;
  records_in_period_ = 0;
  if (seal.extensions.successor)
    note({"rekeyed", fmt::format("rekeyed to scheme {}, fingerprint {}", signer().public_key().scheme,
                                 signer().public_key().fingerprint())});
  erase_old_secrets();

  if (seal.stops()) {
    store_.checkpoint_for_stop();
  } else {
    next_keys_.look_ahead(signer());
  }
}

// Nothing is signed in a new period before this has succeeded, or a crash would leave the key behind the
// store.
void Sealer::erase_old_secrets() {
  if (key_files_.is_outdated()) {
    settle_store();
    key_files_.install(signer());
    tail_.save();
    sign::wipe_traces();
    key_files_.mark_current();
  }
  steps_.save();
}

}  // namespace ratchetlog
