// The outcome of a check. Being unable to check is an Error, never a Report.
#pragma once

#include <array>
#include <functional>

#include "schema/log/attest/checkpoint.hpp"
#include "schema/log/chain/log_key.hpp"
#include "schema/log/format/record.hpp"
#include "schema/log/format/redaction.hpp"
#include "verifier/rules/attest/attested.hpp"
#include "verifier/rules/findings.hpp"
#include "verifier/rules/trust/trust.hpp"

namespace ratchetlog {

// The values are the exit codes.
enum class Verdict { kIntact = 0, kTampered = 1, kExposed = 3 };

inline std::string_view name_of(Verdict verdict) {
  return verdict == Verdict::kIntact ? "intact" : verdict == Verdict::kTampered ? "tampered" : "exposed";
}

struct Entry {
  std::int64_t seq;
  std::optional<std::int64_t> period;  // None if no seal covers it.
  Trust trust;
  const Record& record;
  const Redaction* redacted = nullptr;  // If so, the record is empty, and dated like its batch's earliest.
};

using EntrySink = std::function<void(const Entry&)>;

// False for a record that the sink would pass over anyway, and so need not be given. Any thread may call it.
using RecordPredicate = std::function<bool(const Record&)>;

// Is called for each seal that is part of the log, before its entries.
using SealSink = std::function<void(const Seal&)>;

// The entries of one trust level. Other entries can lie between them.
struct Tally {
  std::int64_t count = 0;
  RowSpan seqs;
  Micros earliest = 0;
  Micros latest = 0;

  void add(std::int64_t seq, Micros received_at) { add({1, RowSpan::only(seq), received_at, received_at}); }

  // Requires a tally that is not empty.
  void add(const Tally& more) {
    *this = count == 0 ? more
                       : Tally{count + more.count,
                               {std::min(seqs.first, more.seqs.first), std::max(seqs.last, more.seqs.last)},
                               std::min(earliest, more.earliest),
                               std::max(latest, more.latest)};
  }
};

struct Prune {
  std::int64_t before_period;
  std::int64_t sealed_in_period;
  Micros sealed_at;
  Digest key{};              // That signed the announcement.
  Micros min_retention = 0;  // That it pins.
};

// Records that none of the stores holds, and that a prune excuses.
struct Hole {
  RowSpan records;
  RowSpan seals;                      // Closing seals among them are present.
  RowSpan times;                      // Of the seals around it.
  std::vector<std::string> archives;  // The files that the log says hold them; safe to print.
};

// A key that the verdict relies on.
struct KeyInUse {
  Digest identity{};
  std::int64_t first_period = 0;
  bool was_given = false;  // Or else a seal of the key before it names it.
  bool is_fresh = false;
  std::string scheme;
  Policy policy;

  static KeyInUse of(const LogKey& key, bool was_given) {
    const PublicKeyFile& file = key.file();
    return {key.identity(), file.first_period(), was_given, file.is_fresh(), file.scheme, file.policy};
  }
};

// From the first authentic seal to the last.
struct Extent {
  Micros begins_at = 0;
  Micros ends_at = 0;
  bool stopped = false;            // The last seal announces a stop.
  std::optional<Micros> next_due;  // The deadline in force after the last seal.
  bool is_overdue = false;         // That deadline has passed, by the verifier's clock.

  void set_deadline(std::optional<Micros> deadline, Micros now) {
    next_due = deadline;
    is_overdue = deadline && *deadline < now - kErasureMargin;
  }
};

// Records that an unbroken chain of step keys covers. Whoever broke in after one of them was sealed cannot
// have removed or changed it, though he may have added the last ones.
struct StepProtection {
  RowSpan records;
  Micros sealed_at = 0;  // What the seal of the last one says.
};

struct Report {
  static constexpr std::size_t kMaxRedactionsListed = 10'000;

  std::string log_name;
  Digest log{};
  bool wrong_key = false;  // Nothing was checked.
  bool starts_at_beginning = false;
  bool end_is_proven = false;
  std::string end_proven_by;    // Which store does that, if there are several; safe to print.
  bool has_inner_hole = false;  // Records are absent after some that are present.
  bool exposed = false;
  bool is_of_a_part = false;  // Only some of what the stores hold was checked.
  std::int64_t periods = 0;
  std::optional<Extent> extent;
  std::optional<StepProtection> step_protected;  // Only after a check of all that the stores hold.
  std::optional<Checkpoint> newest;              // Of the last authentic seal.
  std::array<Tally, kTrustLevels.size()> tallies;
  BreakIn break_in;
  std::int64_t trusted_by_arrival = 0;  // The trusted entries that would not be without a mirror's times.
  std::string about_arrivals;           // The note on those times, if there is one.
  std::vector<KeyInUse> keys;           // By first period.
  std::vector<Prune> prunes;
  std::vector<Hole> holes;            // In order, and only those that touch what was checked.
  std::vector<Redaction> redactions;  // The first kMaxRedactionsListed.
  std::int64_t redacted = 0;
  Attested attested;
  Findings findings;

  // Both are safe to print.
  std::vector<std::string> notes;        // What was assumed or could not be used.
  std::vector<std::string> not_checked;  // Checks that were asked for, and could not apply.

  Tally& tally(Trust trust) { return tallies.at(static_cast<std::size_t>(trust)); }
  const Tally& tally(Trust trust) const { return tallies.at(static_cast<std::size_t>(trust)); }

  std::int64_t records() const {
    std::int64_t total = 0;
    for (const Tally& each : tallies) total += each.count;
    return total;
  }

  bool complete() const { return starts_at_beginning && end_is_proven && !has_inner_hole && !is_of_a_part; }

  // The store proves an end, but the thief of the last period's secrets could have put it there.
  bool may_be_cut_short() const { return end_is_proven && extent && extent->is_overdue; }

  Verdict verdict() const {
    return !findings.empty() ? Verdict::kTampered : exposed ? Verdict::kExposed : Verdict::kIntact;
  }
};

}  // namespace ratchetlog
