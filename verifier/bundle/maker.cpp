#include "verifier/bundle/maker.hpp"

#include <map>

#include "schema/log/attest/time_stamp.hpp"
#include "schema/log/format/leaf.hpp"
#include "schema/proof/bundle_check.hpp"
#include "verifier/bundle/log_stores.hpp"

namespace ratchetlog {
namespace {

// How many periods after a batch are searched for attestations.
constexpr std::int64_t kPeriodsToAttest = 128;

// Each record as the search has checked it, in an uncompressed block, by its number.
using ChosenRecords = std::map<std::int64_t, Buffer>;

using Successors = std::map<std::int64_t, KeyRow>;  // By first period.

class LogBundler {
 public:
  LogBundler(const Request& request, const sign::Registry& registry)
      : keys_(request.keys), registry_(registry), stores_(request) {}

  // Returns how many cannot be proved.
  std::int64_t add_records(ChosenRecords chosen) {
    std::int64_t unproved = 0;
    while (!chosen.empty()) {
      if (stores_.find_batch(chosen.begin()->first,
                             [&](const auto& whole) { return add_batch(whole, chosen); })) {
        chosen.erase(chosen.begin(), chosen.lower_bound(log_.batches.back().seal.end_seq()));
      } else {
        chosen.erase(chosen.begin());
        ++unproved;
      }
    }
    return unproved;
  }

  // Each party's first attestation after each batch. Returns how many there were that do not fit.
  std::int64_t add_attestations() {
    std::int64_t unusable = 0;
    std::map<std::pair<std::string, std::uint32_t>, std::size_t> batches_covered;  // By party.
    std::size_t closed = 0;                                                        // Batches.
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
          const std::size_t covered = batches_covered[{line.name, line.key_id}];
          if (covered < closed) news.push_back(line);
          first = std::min(first, covered);
        }
        if (news.empty()) continue;
        if (!add_attested(*closing, news, first, closed)) {
          ++unusable;
          continue;
        }
        for (const SignatureLine& line : news) batches_covered[{line.name, line.key_id}] = closed;
      }
    }
    return unusable;
  }

  Bundle::Log finish() && {
    log_.successors = in_order(successors_);
    return std::move(log_);
  }

 private:
  // A store leaves out of a seal what its key says.
  static Seal named(Seal seal, const std::vector<KeyRow>& lineage) {
    seal.log = lineage.back().file.log();
    seal.key = lineage.back().file.identity();
    return seal;
  }

  // Those that sign up to that period.
  static std::vector<KeyRow> in_order(const Successors& successors, std::int64_t last_period = kMaxOrdinal) {
    std::vector<KeyRow> rows;
    for (auto each = successors.begin(); each != successors.upper_bound(last_period); ++each)
      rows.push_back(each->second);
    return rows;
  }

  // Each part is tried by itself, so that one damaged store or attestation does not spoil the whole.
  bool holds(Bundle::Log part, const std::vector<KeyRow>& lineage) {
    Successors successors = successors_;
    for (const KeyRow& row : lineage) {
      if (!row.handover.empty()) successors.emplace(row.file.first_period(), row);
    }
    part.successors =
        in_order(successors, (part.attested.empty() ? part.batches[0].seal : part.attested[0].seal).period);
    if (!check_bundle({.logs = {std::move(part)}}, keys_, registry_).refusal.empty()) return false;
    successors_ = std::move(successors);
    return true;
  }

  bool add_batch(const LogStores::WholeBatch& whole, const ChosenRecords& chosen) {
    Bundle::Batch batch{named(whole.batch.row.seal, whole.lineage), whole.batch.row.signature};
    const Buffer salts = whole.batch.salts();
    const std::int64_t first = batch.seal.first_seq;
    std::int64_t reached = first;
    const auto nodes_up_to = [&](std::int64_t end) {
      const auto leaves =
          std::span(whole.leaves)
              .subspan(static_cast<std::size_t>(reached - first), static_cast<std::size_t>(end - reached));
      return to_buffer(merkle::Range::of_leaves(static_cast<std::uint64_t>(reached), leaves).nodes());
    };
    for (auto each = chosen.begin(); each != chosen.lower_bound(batch.seal.end_seq()); ++each) {
      const auto& [seq, record] = *each;
      const Bytes salt = Bytes(salts).subspan(static_cast<std::size_t>(seq - first) * LeafHasher::kSaltSize,
                                              LeafHasher::kSaltSize);
      batch.members.push_back({nodes_up_to(seq), seq, to_buffer(salt), record});
      reached = seq + 1;
    }
    batch.nodes_after = nodes_up_to(batch.seal.end_seq());
    const bool is_in_order = log_.batches.empty() || log_.batches.back().seal.end_seq() <= first;
    if (!is_in_order || !holds({.batches = {batch}}, whole.lineage)) return false;
    log_.batches.push_back(std::move(batch));
    return true;
  }

  // For the batches from `first` to before `end`, or as many of the later ones as the stores can tie to it.
  bool add_attested(const LogStores::Closing& closing, const std::vector<SignatureLine>& lines,
                    std::size_t first, std::size_t end) {
    if (closing.lineage.empty()) return false;
    Bundle::Attested attested{named(closing.row.seal, closing.lineage), closing.row.signature};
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
    if (!holds({.batches = {batches.begin(), batches.end()}, .attested = {attested}}, closing.lineage))
      return false;
    attested.first_batch = static_cast<std::uint32_t>(end - batches.size());
    log_.attested.push_back(std::move(attested));
    return true;
  }

  const std::vector<LogKeyPtr>& keys_;
  const sign::Registry& registry_;
  LogStores stores_;
  Bundle::Log log_;
  Successors successors_;
};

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
  std::vector<LogKeyPtr> keys;
  for (std::size_t i = 0; i < choice.by_log.size(); ++i) {
    if (choice.by_log[i].empty()) continue;
    const Request& request = logs.members()[i].request;
    // One thread may use a key, and other searches share these.
    Request own{.stores = request.stores, .open = request.open};
    for (const LogKeyPtr& key : request.keys)
      own.keys.push_back(std::make_shared<LogKey>(key->file(), logs.registry()));
    keys.insert(keys.end(), own.keys.begin(), own.keys.end());

    LogBundler bundler(own, logs.registry());
    choice.tampered += bundler.add_records(std::move(choice.by_log[i]));
    if (choices.with_attestations) unusable_attestations += bundler.add_attestations();
    Bundle::Log log = std::move(bundler).finish();
    count_records(log, made);
    if (!log.batches.empty()) made.bundle.logs.push_back(std::move(log));
  }
  if (const std::string refusal = check_bundle(made.bundle, keys, logs.registry()).refusal; !refusal.empty())
    throw Error("the stores do not agree on these records ({}); run 'ratchetlog verify'", refusal);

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
