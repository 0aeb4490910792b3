#include "verifier/bundle/maker.hpp"

#include <map>
#include <tuple>

#include "schema/log/attest/time_stamp.hpp"
#include "schema/proof/bundle_check.hpp"
#include "schema/proof/excerpt.hpp"
#include "verifier/bundle/log_stores.hpp"

namespace ratchetlog {
namespace {

// How many periods after a batch are searched for attestations.
constexpr std::int64_t kPeriodsToAttest = 128;

// Each record as the search has checked it, in an uncompressed block, by its number.
using ChosenRecords = std::map<std::int64_t, Buffer>;

using Successors = std::map<std::int64_t, KeyRow>;  // By first period.

// Who an attestation says that it is from. All authorities' lines have one name, so their certificates tell
// them apart.
using ClaimedParty = std::tuple<std::string, std::uint32_t, Digest>;

ClaimedParty claimed_party(const SignatureLine& line) {
  const auto stamp = TimeStamp::is_carried_by(line) ? TimeStamp::from_token(line.signature) : std::nullopt;
  return stamp ? ClaimedParty(line.name, 0, stamp->signer()) : ClaimedParty(line.name, line.key_id, Digest{});
}

// Trying each batch and attestation by itself is slow, but keeps one that is damaged from spoiling the whole.
enum class BundleParts { kTakenAsStored, kTriedSingly };

struct BundledLog {
  Bundle::Log log;
  std::int64_t unproved_records = 0;
  std::int64_t unusable_attestations = 0;
};

class LogBundler {
 public:
  LogBundler(const Request& request, const sign::Registry& registry, BundleParts parts)
      : keys_(request.keys), registry_(registry), parts_(parts), stores_(request) {}

  BundledLog bundle(const ChosenRecords& chosen, bool with_attestations) && {
    const std::int64_t unproved = add_records(chosen);
    const std::int64_t unusable = with_attestations ? add_attestations() : 0;
    log_.successors = in_order(successors_);
    return {std::move(log_), unproved, unusable};
  }

 private:
  // Returns how many cannot be proved.
  std::int64_t add_records(const ChosenRecords& chosen) {
    std::int64_t unproved = 0;
    for (auto next = chosen.begin(); next != chosen.end();) {
      if (stores_.find_batch(next->first,
                             [&](const auto& whole) { return add_batch(whole, chosen, next); })) {
        next = chosen.lower_bound(log_.batches.back().seal.end_seq());
      } else {
        ++next;
        ++unproved;
      }
    }
    return unproved;
  }

  // Each party's first attestation after each batch. Returns how many there were that do not fit.
  std::int64_t add_attestations() {
    std::int64_t unusable = 0;
    std::map<ClaimedParty, std::size_t> batches_covered;
    std::size_t closed = 0;  // Batches.
    std::int64_t period = -1;
    for (const Bundle::Batch& batch : log_.batches) {
      std::int64_t from = batch.seal.number;
      for (period = std::max(period, batch.seal.period); period < batch.seal.period + kPeriodsToAttest;
           ++period) {
        const auto closing = stores_.closing_of(period, from);
        if (!closing) continue;
        from = closing->row.seal.number;
        while (closed < log_.batches.size() && log_.batches[closed].seal.period <= period) ++closed;
        const auto lines = SignatureLine::parse_all(text_of(closing->attestations));
        if (!lines) ++unusable;
        std::vector<SignatureLine> news;
        std::size_t first = closed;
        for (const SignatureLine& line : lines.value_or(std::vector<SignatureLine>())) {
          const std::size_t covered = batches_covered[claimed_party(line)];
          if (covered < closed) news.push_back(line);
          first = std::min(first, covered);
        }
        if (news.empty()) continue;
        if (!add_attested(*closing, news, first, closed)) {
          ++unusable;
          continue;
        }
        for (const SignatureLine& line : news) batches_covered[claimed_party(line)] = closed;
      }
    }
    return unusable;
  }

  // Those that sign up to that period.
  static std::vector<KeyRow> in_order(const Successors& successors, std::int64_t last_period = kMaxOrdinal) {
    std::vector<KeyRow> rows;
    for (auto each = successors.begin(); each != successors.upper_bound(last_period); ++each)
      rows.push_back(each->second);
    return rows;
  }

  static void note_successors(const std::vector<KeyRow>& lineage, Successors& successors) {
    for (const KeyRow& row : lineage) {
      if (!row.handover.empty()) successors.try_emplace(row.file.first_period(), row);
    }
  }

  // Whether these batches, with the attestation if there is one, may go in. If so, their keys are noted.
  bool admit(std::span<const Bundle::Batch> batches, const Bundle::Attested* attested,
             const std::vector<KeyRow>& lineage) {
    if (parts_ == BundleParts::kTriedSingly) {
      Successors successors = successors_;
      note_successors(lineage, successors);
      const Seal& newest = attested != nullptr ? attested->seal : batches.back().seal;
      Bundle::Log part{in_order(successors, newest.period), {batches.begin(), batches.end()}};
      if (attested != nullptr) part.attested.push_back(*attested);
      if (!check_bundle({.logs = {std::move(part)}}, keys_, registry_).refusal.empty()) return false;
    }
    note_successors(lineage, successors_);
    return true;
  }

  // With the chosen records that it holds, from `next` on.
  bool add_batch(const LogStores::WholeBatch& whole, const ChosenRecords& chosen,
                 ChosenRecords::const_iterator next) {
    Bundle::Batch batch{named_seal(whole.batch.row.seal, whole.lineage), whole.batch.row.signature};
    const BatchExcerpts excerpts(whole.batch, whole.leaves);
    std::int64_t reached = batch.seal.first_seq;
    for (; next != chosen.end() && next->first < batch.seal.end_seq(); ++next) {
      const auto& [seq, record] = *next;
      batch.members.push_back({excerpts.nodes_of(reached, seq), seq, excerpts.salt_of(seq), record});
      reached = seq + 1;
    }
    batch.nodes_after = excerpts.nodes_of(reached, batch.seal.end_seq());
    const bool is_in_order =
        log_.batches.empty() || log_.batches.back().seal.end_seq() <= batch.seal.first_seq;
    if (!is_in_order || !admit({&batch, 1}, nullptr, whole.lineage)) return false;
    log_.batches.push_back(std::move(batch));
    return true;
  }

  // For the batches from `first` to before `end`, or as many of the later ones as the stores can tie to it.
  bool add_attested(const LogStores::Closing& closing, const std::vector<SignatureLine>& lines,
                    std::size_t first, std::size_t end) {
    if (closing.lineage.empty()) return false;
    Bundle::Attested attested{named_seal(closing.row.seal, closing.lineage), closing.row.signature};
    for (const SignatureLine& line : lines) attested.lines += line.text();
    if (std::ranges::any_of(lines, TimeStamp::is_carried_by))
      attested.bookmarks = Extensions{.bookmarks = attested.seal.extensions.bookmarks}.encode();

    std::int64_t reached = 0;
    for (std::size_t i = first; i < end; ++i) {
      const Seal& seal = log_.batches[i].seal;
      auto nodes = stores_.nodes_of(reached, seal.first_seq);
      if (!nodes) {
        attested.nodes_before.clear();
        nodes = stores_.nodes_of(0, seal.first_seq);
      }
      reached = nodes ? seal.end_seq() : 0;
      if (nodes) attested.nodes_before.push_back(std::move(*nodes));
    }
    auto after = reached <= attested.seal.end_seq() ? stores_.nodes_of(reached, attested.seal.end_seq())
                                                    : std::nullopt;
    if (!after || attested.nodes_before.empty()) return false;
    attested.nodes_after = std::move(*after);

    const auto batches = std::span(log_.batches).first(end).last(attested.nodes_before.size());
    if (!admit(batches, &attested, closing.lineage)) return false;
    attested.first_batch = static_cast<std::uint32_t>(end - batches.size());
    log_.attested.push_back(std::move(attested));
    return true;
  }

  const std::vector<LogKeyPtr>& keys_;
  const sign::Registry& registry_;
  BundleParts parts_;
  LogStores stores_;
  Bundle::Log log_;
  Successors successors_;
};

// What it returns holds, or has no batch. An undamaged log is checked once, as a whole.
BundledLog bundle_log(const Request& request, const sign::Registry& registry, const ChosenRecords& chosen,
                      bool with_attestations) {
  // One thread may use a key, and other searches share these.
  Request own{.stores = request.stores, .open = request.open};
  for (const LogKeyPtr& key : request.keys)
    own.keys.push_back(std::make_shared<LogKey>(key->file(), registry));

  std::string refusal;
  for (const BundleParts parts : {BundleParts::kTakenAsStored, BundleParts::kTriedSingly}) {
    BundledLog bundled = LogBundler(own, registry, parts).bundle(chosen, with_attestations);
    if (bundled.log.batches.empty()) return bundled;
    refusal = check_bundle({.logs = {bundled.log}}, own.keys, registry).refusal;
    if (refusal.empty()) return bundled;
  }
  throw Error("the stores do not agree on these records ({}); run 'ratchetlog verify'", refusal);
}

struct Choice {
  std::vector<ChosenRecords> by_log;
  std::int64_t redacted = 0;
  std::int64_t tampered = 0;
  std::int64_t exposed = 0;
};

Choice choose_records(const LogSet& logs, const Selection& selection, const BundleChoices& choices,
                      SearchOutcome& outcome, const SearchControl& control) {
  Choice choice{.by_log = std::vector<ChosenRecords>(logs.members().size())};
  std::size_t count = 0;
  std::size_t bytes = 0;
  const FoundSink take = [&](const FoundEntry& entry) {
    if (choices.is_wanted && !choices.is_wanted(entry)) return;
    if (entry.redacted != nullptr) return void(++choice.redacted);
    if (entry.trust == Trust::kTampered) return void(++choice.tampered);
    if (entry.trust != Trust::kTrusted) ++choice.exposed;
    bytes += (choice.by_log.at(entry.log_index)[entry.seq] = uncompressed_block(entry.record)).size();
    if (++count > Bundle::kMaxRecords || bytes > Bundle::kMaxContent) {
      throw Error(
          "a bundle holds at most {} records and {} MiB; narrow the search, or use 'ratchetlog export'",
          Bundle::kMaxRecords, Bundle::kMaxContent >> 20);
    }
  };
  Search search(logs, selection, control);
  choices.newest ? search.newest_first(choices.newest, take) : search.oldest_first(take);
  search.report_to(outcome);
  return choice;
}

void count_records(const Bundle::Log& log, MadeBundle& made) {
  std::vector<bool> is_attested(log.batches.size());
  for (const Bundle::Attested& each : log.attested)
    std::fill_n(is_attested.begin() + each.first_batch, each.nodes_before.size(), true);
  for (std::size_t i = 0; i < log.batches.size(); ++i) {
    made.records += std::ssize(log.batches[i].members);
    made.attested_records += is_attested[i] ? std::ssize(log.batches[i].members) : 0;
  }
}

}  // namespace

MadeBundle make_bundle(const LogSet& logs, const Selection& selection, const BundleChoices& choices,
                       SearchOutcome& outcome, const SearchControl& control) {
  if (choices.note.size() > Bundle::kMaxNote) throw Error("a note has at most {} bytes", Bundle::kMaxNote);
  Choice choice = choose_records(logs, selection, choices, outcome, control);
  MadeBundle made{.bundle = {.note = choices.note}};
  std::int64_t unusable_attestations = 0;
  for (std::size_t i = 0; i < choice.by_log.size(); ++i) {
    if (choice.by_log[i].empty()) continue;
    BundledLog bundled =
        bundle_log(logs.members()[i].request, logs.registry(), choice.by_log[i], choices.with_attestations);
    choice.tampered += bundled.unproved_records;
    unusable_attestations += bundled.unusable_attestations;
    count_records(bundled.log, made);
    if (!bundled.log.batches.empty()) made.bundle.logs.push_back(std::move(bundled.log));
  }

  const auto remark = [&](std::int64_t count, std::string_view words) {
    if (count > 0) made.remarks.push_back(fmt::format("{}: {}", words, count));
  };
  remark(choice.tampered, "left out, as they are tampered with or can no longer be proved");
  remark(choice.redacted, "left out, as they were redacted");
  remark(choice.exposed, "in the bundle, although an intruder may have written them");
  remark(unusable_attestations,
         "attestations left out, as they are damaged or the records up to them are gone");
  return made;
}

}  // namespace ratchetlog
