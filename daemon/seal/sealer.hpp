// Writes a log: seals records, closes periods and moves the key on, each in an order that a crash at any
// point cannot spoil. It decides nothing about when; that is the Pacer's job.
//
// A call that throws has either done its work or left the log as it was, and may be repeated. No record is
// ever stored without its seal.
//
// One thing it does decide: a period whose one-time keys are running out is closed before the next seal.
#pragma once

#include <functional>
#include <future>

#include "daemon/seal/damaged_store.hpp"
#include "daemon/seal/event_queue.hpp"
#include "daemon/seal/live_store.hpp"
#include "daemon/seal/next_key_generator.hpp"
#include "daemon/seal/start_events.hpp"
#include "daemon/seal/step_file.hpp"

namespace ratchetlog {

// When the last closing seal was made, on both clocks.
struct ClosingTime {
  Micros wall = 0;
  Micros since_boot = 0;
  Micros interval = 0;       // That it announced.
  bool was_pending = false;  // It was saved before it was committed, so its deadline may be long past.
};

class Sealer {
 public:
  using Observer = std::function<void(const Event&)>;

  // Reads the log in the locked folder. Throws UnusableKey or Error, and then has changed nothing.
  // A store that is lost, or too damaged to append to, gets a new one in its place.
  Sealer(const FolderLock& lock, Host& host, const sign::Registry& registry, Observer observer = {});

  // Makes a log around `first_key` in a locked folder that has none, and leaves it stopped.
  static void create(const FolderLock& lock, Host& host, Signer first_key);

  // Heals what a crash left, and closes the open period, so that messages get a period with a deadline.
  // If the folder has a passphrase and the key is not encrypted, it is from then on.
  void start(Micros interval);

  // Requires 1 to Seal::kMaxCount well-formed records. Work done `ahead` is used if it is for just these.
  void seal_messages(std::span<const Record> records, const Bookmarks& moved,
                     std::optional<PreparedRecords> ahead);

  // Starts that work on another thread, for records that are expected to begin at `first_seq`.
  std::future<PreparedRecords> prepare_ahead(std::int64_t first_seq, std::span<const Record> records);

  // Events wait for the next seal_events() or closing.
  void note(const Event& event);
  void seal_events();

  // Seals these at once, as a batch of their own. If it throws they are not kept for later.
  void seal_now(std::span<const Event> events, const Bookmarks& moved);

  // Announces that the next period's key will be gone within `interval`. Returns when this one's is gone.
  void close_period(Micros interval);

  // Returns how far the successor's key has got. At 1, it has closed the period and handed over.
  double rekey(const sign::SchemePtr& scheme, Micros interval);

  // After rekey() has thrown, keeps a later closing from completing it. Returns what has become of the key.
  std::string give_up_rekey();

  // Closes the period with no deadline, and leaves a store that verifies without its side files.
  void stop();

  // Completes a key's erasure that failed halfway, and a start's checkpoint that a reader blocked. It also
  // prepares the next signature.
  void catch_up();

  // Whether catch_up() has one of those to do.
  bool is_behind() const { return store_.owes_checkpoint() || steps_.owes_save(); }

  // Whether the open period can take no more than its closing seal.
  bool period_is_spent() const;

  // Gives the WAL's space back to the disk, if no reader is in the way.
  void shrink_wal() { static_cast<void>(store().checkpoint(0)); }

  // Every seal from here on says that the periods before this one may be pruned.
  void announce_prune(std::int64_t before) { state_.head.pruned_before = before; }

  // The next closing seal says what this archive holds.
  void announce_archive(ArchiveContents contents) { state_.head.unsealed_archive = std::move(contents); }

  // For reading, and for changes that add no seal.
  StoreWriter& store() { return store_.writer(); }

  // Why old keys are not erased, if the file system is known to keep them.
  const std::optional<std::string>& old_keys_kept() const { return old_keys_kept_; }

  const Signer& signer() const { return state_.signer; }
  const ChainHead& head() const { return state_.head; }
  const ClosingTime& last_closing() const { return last_closing_; }
  std::int64_t records_in_period() const { return records_in_period_; }

 private:
  struct NewLog {};
  enum class Rekey { kNone, kBegun, kCommitted };

  Sealer(NewLog, const Folder& folder, Host& host, Signer first_key);
  Sealer(const Folder& folder, Host& host, const sign::Registry& registry, Signer signer, Observer observer);

  LiveStore open_store(std::int64_t period, const sign::Registry& registry);
  void heal();
  void write_keys_with(const sign::PassphrasePtr& passphrase);
  void encrypt_keys();
  void describe_start();
  void seal(SealKind kind, std::span<const Record> records, const Bookmarks& moved,
            std::optional<PreparedRecords> prepared = std::nullopt);
  void close(std::optional<Micros> interval, bool to_successor = false);
  SealDraft complete_closing(Micros now, std::optional<Micros> interval);
  void end_period(SealDraft closing, ClosingTime now);
  void commit(SealDraft& draft);
  const PublicKeyFile* successor() const;
  void erase_old_secrets();

  // For schemes with one-time keys; see one_time_keys.cpp.
  void make_room();
  void reserve_key();
  void settle_store();
  void save_pending_closing(std::optional<Micros> interval);
  void finish_closing();

  Folder folder_;
  Host& host_;
  Observer observer_;
  KeyFiles key_files_{folder_, host_};
  TailFile tail_{folder_, host_};
  StepFile steps_{folder_, host_};
  std::optional<std::string> old_keys_kept_ = why_old_keys_are_kept(folder_, host_);
  std::optional<StartConditions> undescribed_start_{{key_files_.open_mode(), old_keys_kept_}};
  std::optional<DamagedStore> damaged_;  // Spent once `state_` is made.
  LiveStore store_;
  Resumption state_;
  NextKeyGenerator next_keys_{host_};
  PublicKeyFile key_at_start_ = state_.signer.public_key();
  Rekey rekey_ = Rekey::kNone;
  Micros interval_ = kMinute;  // The latest that was announced.
  EventQueue events_;
  ClosingTime last_closing_;
  std::int64_t records_in_period_ = 0;
};

}  // namespace ratchetlog
