// A mirror keeps checked copies of other hosts' logs, and raises alarms about them. It trusts nothing but its
// folder of public keys and its own stores, and does not know what carried the parcels: that is a Feed's job.
#pragma once

#include "daemon/mirror/feed.hpp"
#include "daemon/mirror/journal.hpp"
#include "daemon/mirror/keep/arrival_clock.hpp"
#include "daemon/mirror/keep/options.hpp"
#include "daemon/mirror/keep/packing_thread.hpp"
#include "daemon/mirror/key_folder.hpp"
#include "daemon/mirror/rate_limit.hpp"
#include "daemon/mirror/watched_log.hpp"
#include "schema/base/clock.hpp"

namespace ratchetlog::mirror {

// Why a message was not stored. None is held against the host that it names: anyone may have written it.
enum class Refusal : std::uint8_t {
  kMalformed,
  kUnknownKey,
  kForged,
  kAltered,
  kStray,
  kMisplaced,
  kDuplicate,
  kTooManyForks,
  kNewerFormat
};
inline constexpr std::array<std::string_view, 9> kRefusalNames{"malformed", "unknown-key",    "forged",
                                                               "altered",   "stray",          "misplaced",
                                                               "duplicate", "too-many-forks", "newer-format"};

class Mirror {
 public:
  struct Options {
    std::filesystem::path keys;
    std::filesystem::path out;
    AlarmThresholds thresholds;
    std::size_t buffer = 64 << 20;
    std::function<void(const std::string&)> warn;  // Takes each alarm and warning.
    KeepingOptions keeping;
    // So many logs may keep their stores open and unchecked after a flush, until check_open_stores().
    std::size_t most_open_logs = 0;
    // A flush of more logs than this uses the journal, if their stores may stay open.
    std::size_t most_commits_in_flush = 8;
  };

  struct Counts {
    std::int64_t seals = 0;
    std::int64_t records = 0;
    std::int64_t discontinuities = 0;
    std::int64_t attestations = 0;  // Addenda that brought any.
    std::int64_t redactions = 0;    // Of records that were stored before.
    std::int64_t segments_packed = 0;
    std::int64_t segments_expired = 0;
    std::array<std::int64_t, kRefusalNames.size()> refused{};
  };

  enum class Authentication { kAuthentic, kUnknownKey, kForged };

  // Throws Error if a folder cannot be used. It makes no call to `feed` yet.
  Mirror(Options options, const sign::Registry& registry, const Clock& clock, Feed& feed);

  // Checks a seal before any memory is spent on its records, and fills in `arrival` if it is authentic.
  // No input can make this or add() throw. Both count what they refuse.
  [[nodiscard]] Authentication authenticate(Arrival& arrival, const Seal& seal, Bytes signature);

  // Requires an authentic arrival. Queues it with its contents for the next flush().
  void add(Arrival arrival, Bytes contents);

  // Queues an addendum for the next flush(), which applies it after the parcels. If it cannot be written, the
  // feed gets an Arrival with this `origin` and no parcel. No input can make this throw.
  //
  // A redaction counts by its officer's signature, whoever sent it. Attestations cannot be checked here, and
  // a false one would make an honest copy fail `verify`. So they are taken only if the feed knows that the
  // log's own host sent them: by its credential, or because the same sender has brought a seal that was
  // `in_turn`.
  void add(wire::Addendum addendum, bool is_from_host, std::any origin = {});

  // Counts a message that the feed itself has turned down.
  void refuse(Refusal why) { ++counts_.refused.at(static_cast<std::size_t>(why)); }

  // Whether the queue has reached Options::buffer.
  bool is_full() const { return pending_bytes_ >= options_.buffer; }

  // Makes all that was added durable, apart from what it reports to Feed::note_unwritten().
  void flush();

  // Whether flushes are going through the journal, so that stores lack some of what is durable.
  bool is_journaling() const { return journaled_at_.has_value(); }

  // Right after a flush: commits those of the journaled logs whose turn it is. Returns how soon the next are
  // due, if any are left.
  std::optional<Micros> commit_some();
  // For a mirror that is about to stop.
  void commit_all();

  // Right after a flush: closes and checks those of the open stores whose turn it is, for about `budget`.
  // Returns how soon the next are due, if any are open.
  std::optional<Micros> check_open_stores(Micros budget);

  // How far that log has come, for its host to carry on from. Nothing if its stores cannot be read.
  std::optional<std::vector<wire::SealMark>> marks_of(const Digest& identity);

  // Has the next flush look at that log's stores, which something else has changed.
  void look_again(const Digest& identity);

  // The regular review, in this order and right after a flush. The first is true if the keys have changed.
  bool reload_keys();
  void retry_failed_stores();
  void update_alarms();
  void pack_and_expire();  // It only hands work to another thread, and takes its results.

  // For a mirror that is about to stop: does all the packing and expiry that is due, and waits for it.
  void finish_packing();

  // For a feed that shares logs among several mirrors: this mirror takes the log over, or hands it to
  // another.
  void take_over(const Digest& log);
  void hand_over(const Digest& log);

  // Each log that has a key in the folder, by identity.
  const std::map<Digest, WatchedLog>& logs() const { return logs_; }
  bool watches(const Digest& log) const { return feed_.coverage_of(log).has_value(); }
  const Counts& counts() const { return counts_; }
  Micros clock_lead() const { return arrival_clock_.lead(); }
  const Options& options() const { return options_; }

 private:
  // Each mostly waits for the disk, which can serve many syncs at once.
  static constexpr std::size_t kWriters = 16;

  // mirror_receiving.cpp
  LogKeyPtr key_of(WatchedLog& log, const Seal& seal, const Arrival& arrival);
  void enqueue(Arrival arrival, Bytes contents);

  // mirror_journaling.cpp
  void open_journal();
  bool has_room_in_journal() const;
  static bool suits_journal(const WatchedLog& log);
  // Takes the parcels that are pending, and in these logs' transactions. False if they are not durable.
  [[nodiscard]] bool journal(const std::vector<WatchedLog*>& logs);
  bool needs_replay(const WatchedLog& log) const;
  // Puts what only the journal has before the pending parcels, and says how many that are. Nothing if a
  // stalled store keeps their key from being read.
  std::optional<std::size_t> replay(WatchedLog& log);
  std::vector<WatchedLog*> uncommitted_logs();
  // Requires that they are uncommitted. One that fails is closed and stalled.
  void commit(const std::vector<WatchedLog*>& logs);
  void note_committed(WatchedLog& log);

  // mirror_writing.cpp
  enum class Check { kNow, kWhenDue };
  void write(const std::vector<WatchedLog*>& logs, Check check);
  struct Write;
  std::vector<Write> plan_writes(const std::vector<WatchedLog*>& logs, Check check);
  void carry_out(Write& write) const;
  void take_result(const Write& write);
  std::size_t count_open_logs() const;
  void count(WatchedLog& log, const Arrival& arrival, MirroredLog::Outcome outcome);
  void stall(WatchedLog& log, std::string cause);

  // mirror_amending.cpp
  void take_redactions_of(WatchedLog& log, const Arrival& duplicate);
  void amend(WatchedLog& log);
  void count(const wire::Addendum& addendum, Branch::Amended result);

  // mirror_packing.cpp
  bool start_packing(Micros due_by);
  PackingJob packing_job_for(WatchedLog& log);
  void take_packing_results();
  void take_packing_result(WatchedLog& log, const PackingResult& result);

  bool read_keys();
  void retry_stalled(WatchedLog& log);
  void update_alarms(WatchedLog& log);

  Options options_;
  const sign::Registry& registry_;
  const Clock& clock_;
  Feed& feed_;
  KeyFolder key_folder_;
  ArrivalClock arrival_clock_{options_.out, clock_, options_.warn};
  PackingThread packing_;
  std::map<Digest, WatchedLog> logs_;
  std::optional<Journal> journal_;
  std::optional<Micros> journaled_at_;  // The last time, while any log is uncommitted.
  std::string journal_failure_;
  RateLimit commits_{200, 32};
  RateLimit checks_{20, 20};
  std::size_t pending_bytes_ = 0;
  Counts counts_;
  Micros unknown_keys_quiet_until_ = 0;
};

}  // namespace ratchetlog::mirror
