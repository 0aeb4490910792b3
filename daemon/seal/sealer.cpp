#include "daemon/seal/sealer.hpp"

#include "daemon/seal/fresh_key_file.hpp"
#include "schema/base/calendar.hpp"

namespace ratchetlog {
namespace {

constexpr Micros kPatienceWithReaders = 2 * kSecond;

// While nothing can be written, events must not fill memory.
constexpr std::size_t kMaxWaitingEvents = 10'000;

// A lost store is made anew, since logging must go on; the first seal in it then marks a discontinuity.
std::filesystem::path store_in(const Folder& folder, Host& host, Layout layout = Layout::kRows) {
  std::error_code absent;
  const std::uintmax_t size = std::filesystem::file_size(folder.store(), absent);
  if (absent ? absent != std::errc::no_such_file_or_directory : size > 0) return folder.store();
  if (std::filesystem::exists(folder.wal())) {
    throw Error("{}: is missing or empty, but its WAL is there; move {} away, as it is evidence",
                folder.store().string(), folder.wal().string());
  }
  host.write_durably(folder.store(), {}, kGroupMayRead);
  StoreWriter::create(folder.store(), host.sqlite_vfs(), layout);
  return folder.store();
}

}  // namespace

Sealer::Sealer(const FolderLock& lock, Host& host, const sign::Registry& registry, Observer observer)
    : Sealer(lock.folder(), host, registry, KeyFiles(lock.folder(), host).load(registry),
             std::move(observer)) {}

Sealer::Sealer(const Folder& folder, Host& host, const sign::Registry& registry, Signer signer,
               Observer observer)
    : folder_(folder),
      host_(host),
      observer_(std::move(observer)),
      key_files_(folder, host),
      tail_(folder, host),
      damaged_(take_up_known_damage(folder, host, signer.period(), tail_, registry)),
      store_(open_store(signer.period(), registry)),
      state_(damaged_ ? std::move(damaged_->resumption)
                      : resume(folder, std::move(signer), key_files_, tail_, store_.queries(), registry)),
      next_keys_(host) {
  // With the store, the seal that named this key is gone too, so verifiers will need its file.
  if ((damaged_ || !state_.last_seal) && key_at_start_.succession && !key_at_start_.is_fresh())
    publish_key_file(folder, host, key_at_start_);
  if (const auto system = host.file_system_keeping_old_blocks(folder.path)) {
    old_keys_kept_ = fmt::format(
        "secret.key lies on {}, which keeps old blocks, so an intruder may find old keys there and rewrite "
        "their periods; move the log to ext4 or XFS with their defaults",
        *system);
  }
}

Sealer::Sealer(NewLog, const Folder& folder, Host& host, Signer first_key)
    : folder_(folder),
      host_(host),
      key_files_(folder, host),
      tail_(folder, host),
      store_(store_in(folder, host), host.sqlite_vfs()),
      state_{std::move(first_key)},
      next_keys_(host) {}

// For the constructor, so it may use only the members before `store_`.
StoreWriter Sealer::open_store(std::int64_t period, const sign::Registry& registry) {
  const auto file = [&] { return store_in(folder_, host_, damaged_ ? damaged_->layout : Layout::kRows); };
  try {
    return {file(), host_.sqlite_vfs(), Journal::kWal, EndCheck::kRequire};
  } catch (const SqliteError& error) {
    if (error.code() != SQLITE_CORRUPT) throw;
  }
  damaged_ = set_aside_damaged_store(folder_, host_, period, tail_, registry);
  return {file(), host_.sqlite_vfs()};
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
  if (state_.discontinuity) close(interval);
  close_period(interval);
  publish_fresh_key_files(folder_, host_, key_at_start_, store_.queries());
  unlink(folder_.init_marker().c_str());
}

void Sealer::heal() {
  if (signer().period() < head().next.period) {
    store_.settle();  // A kill may have left the closing seal unsynced, and the key must not get ahead of it.
    state_.signer = next_keys_.take_next(signer(), false);
  }
  old_secrets_remain_ = true;
  finish_closing();
  deadline_is_stale_ = false;  // A start closes the period anyway.

  // Until the main file has lost the copied secret, deleting the WAL would undo the whole run unnoticed.
  // The checkpoint comes before the first closing seal, so the main file by itself ends in a bygone period.
  store_.set_copied_secret({});
  checkpoint_is_owed_ = !store_.checkpoint(kPatienceWithReaders);
}

void Sealer::describe_start() {
  if (std::exchange(start_is_described_, true)) return;
  const std::optional<Seal>& last = state_.last_seal;
  std::vector<Record> noted_earlier = std::exchange(events_, {});
  note({"started", fmt::format("started version {}", RATCHETLOG_VERSION)});
  if (last && !last->stops()) {
    note(Event::warning(
        "recovered", fmt::format("recovered from a crash after {}; an unknown number of messages may be lost",
                                 format_instant(last->sealed_at))));
  }
  if (state_.discontinuity) note(Event::warning("discontinuity", "discontinuity: " + *state_.discontinuity));
  if (last && host_.wall() < last->sealed_at - kSecond) {
    note(Event::warning("clock-stepped", fmt::format("the clock stepped back: the last seal is dated {}",
                                                     format_instant(last->sealed_at))));
  }
  if (checkpoint_is_owed_) {
    note(Event::warning("wal-blocked",
                        "a reader keeps the WAL from being emptied; until it lets go, deleting the WAL would "
                        "undo this run unnoticed"));
  }
  if (open_key_mode_) {
    note(Event::warning(
        "key-readable",
        fmt::format("secret.key had the mode {:04o}; whoever has read it can sign for all later "
                    "periods until you run 'ratchetlogctl rekey --fresh'",
                    *open_key_mode_)));
  }
  if (old_keys_kept_) note(Event::warning("old-keys-kept", *old_keys_kept_));
  if (!sign::secrets_are_locked()) {
    note(Event::warning("memory-unlocked",
                        "the key could not be locked in memory and may reach swap; raise RLIMIT_MEMLOCK"));
  }
  events_.insert(events_.end(), noted_earlier.begin(), noted_earlier.end());
}

bool Sealer::catch_up() {
  finish_closing();
  state_.signer.prepare();
  if (checkpoint_is_owed_ && store_.checkpoint(0)) {
    checkpoint_is_owed_ = false;
    note({"wal-emptied", "the WAL has been emptied"});
  }
  return !checkpoint_is_owed_;
}

void Sealer::note(const Event& event) {
  if (observer_) observer_(event);
  if (events_.size() < kMaxWaitingEvents && event_texts_.allocated() < Seal::kMaxBytes / 2)
    return events_.push_back(event.to_record(host_.wall(), event_texts_));
  lost_in_unkept_events_ = lost_in_unkept_events_.value_or(0) + event.lost_messages;
}

void Sealer::seal_events() {
  if (events_.empty()) return;
  make_room();  // First, as a closing can add an event.
  seal(SealKind::kEvents, events_, {});
  events_.clear();
  event_texts_ = Arena();
  if (const auto lost = std::exchange(lost_in_unkept_events_, std::nullopt)) {
    note(Event::dropped(*lost, "the sum over further events, too many to keep while none could be stored"));
    seal_events();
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
  reserve_key();
  if (!prepared || !prepared->are(head().next.seq, records))
    prepared =
        PreparedRecords::of(head().next.seq, records, host_.random_digest(), store_.queries().layout());
  ChainHead extended = head();
  Commit batch = extended.begin_batch(kind, *std::move(prepared), moved);
  commit(std::move(extended), batch, host_.wall(), host_.random_digest(), tail_.current());
  records_in_period_ += std::ssize(records);
}

void Sealer::commit(ChainHead head, Commit& commit, Micros now, const Digest& token, Bytes period_secret) {
  if (!key_is_in_store_) commit.keys.push_back(&signer().public_key());
  head.finish(commit, now, token, period_secret, state_.signer);
  store_is_settled_ = false;
  try {
    store_.commit(commit);
  } catch (const SqliteError& error) {
    if (error.code() != SQLITE_CORRUPT) throw;
    mark_store_as_damaged(folder_, host_, error);
  }
  store_is_settled_ = true;
  state_.head = std::move(head);
  key_is_in_store_ = true;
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
      if (!store_is_settled_) store_.settle();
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
  if (!state_.next_signer || (to_successor && !hands_over()))
    state_.next_signer = next_keys_.take_next(signer(), to_successor);
  if (signer().signatures_left() == 1) return save_pending_closing(interval);
  reserve_key();

  // 1. All that the closing seal commits to is durable before it is.
  const Bytes next_secret = tail_.prepare_next();
  if (hands_over()) key_files_.stage(*state_.next_signer);

  const ClosingTime now{host_.wall(), host_.since_boot()};
  ChainHead extended = head();
  Commit closing = begin_closing(extended, now.wall, interval);
  end_period(std::move(extended), closing, host_.random_digest(), next_secret, now);
}

Commit Sealer::begin_closing(ChainHead& head, Micros now, std::optional<Micros> interval) const {
  Commit closing = head.begin_closing(interval ? std::optional(now + *interval) : std::nullopt);
  closing.seal.sealed_at = now;
  closing.seal.extensions.discontinuity = state_.discontinuity;
  if (hands_over()) closing.seal.extensions.successor = state_.next_signer->identity();
  return closing;
}

void Sealer::end_period(ChainHead head, Commit& closing, const Digest& token, Bytes next_secret,
                        ClosingTime now) {
  // 2. The closing seal.
  const Seal& seal = closing.seal;
  if (seal.stops()) closing.copied_secret = next_secret;
  if (hands_over()) closing.keys.push_back(&state_.next_signer->public_key());
  commit(std::move(head), closing, seal.sealed_at, token, next_secret);

  // 3. The old key and secret go: from memory, then from the disk.
  deadline_is_stale_ = signer().pending_closing().has_value();
  state_.signer = *std::exchange(state_.next_signer, std::nullopt);
  if (seal.extensions.successor && rekey_ == Rekey::kBegun) rekey_ = Rekey::kCommitted;
  if (seal.extensions.discontinuity) state_.discontinuity.reset();
  tail_.move_on();
  old_secrets_remain_ = true;
  last_closing_ = {now.wall, now.since_boot, seal.deadline.value_or(seal.sealed_at) - seal.sealed_at};
  records_in_period_ = 0;
  if (seal.extensions.successor)
    note({"rekeyed", fmt::format("rekeyed to scheme {}, fingerprint {}", signer().public_key().scheme,
                                 signer().public_key().fingerprint())});
  erase_old_secrets();

  if (seal.stops()) {
    // If a reader is in the way, the WAL stays beside the store, which is just as complete.
    static_cast<void>(store_.checkpoint(kPatienceWithReaders));
  } else {
    next_keys_.look_ahead(signer());
  }
}

// Nothing is signed in a new period before this has succeeded, or a crash would leave the key behind the
// store.
void Sealer::erase_old_secrets() {
  if (!old_secrets_remain_) return;
  settle_store();
  key_files_.install(signer());
  tail_.save();
  sign::wipe_traces();
  old_secrets_remain_ = false;
}

}  // namespace ratchetlog
