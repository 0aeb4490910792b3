#include "daemon/mirror/store_check.hpp"

#include "daemon/files/note_file.hpp"
#include "daemon/mirror/keep/packed_history.hpp"
#include "schema/base/codecs.hpp"
#include "schema/store/open_source.hpp"
#include "schema/store/read_only_store.hpp"
#include "verifier/rules/verify.hpp"

namespace ratchetlog::mirror {
namespace {

// Checking a few records again costs less than writing the note.
constexpr std::int64_t kSealsBetweenNotes = 16;
constexpr std::int64_t kRecordsBetweenNotes = 1024;

// The note names the last seal up to which nothing is wrong. It is void if the store was replaced.
std::optional<Seal> noted_seal(const std::filesystem::path& store, const std::filesystem::path& note) {
  const std::vector<std::string> lines = read_note(note);
  if (lines.size() != 2) return std::nullopt;
  std::optional<SealRow> row = ReadOnlyStore(store).queries.seal(parse_count(lines[0]).value_or(0));
  return row && to_hex(row->seal.tail) == lines[1] ? std::optional(std::move(row->seal)) : std::nullopt;
}

// The seals before `packed_end` passed before they were packed.
StoreVerdict verdict_for_mirror(const Report& report, std::int64_t first_seal, std::int64_t packed_end) {
  StoreVerdict verdict;
  if (!report.holes.empty() && report.holes.back().seals.last >= packed_end)
    verdict.pruned_unseen = report.holes.back().records;
  if (!report.starts_at_beginning) verdict.missing_seals = RowSpan::between(packed_end, first_seal);
  if (report.findings.empty()) return verdict;

  const Finding& finding = report.findings.list().front();
  if (finding.fault == Fault::kMissing && finding.seals) {
    if (!verdict.missing_seals) verdict.missing_seals = finding.seals;
  } else if (finding.fault == Fault::kRollback) {
    verdict.unreached_key = finding.message();
  } else {
    verdict.tampering = fmt::format("{}: {}", name_of(finding.fault), finding.message());
    if (finding.fault == Fault::kBadPrune && std::exchange(verdict.pruned_unseen, std::nullopt))
      verdict.missing_seals = report.holes.front().seals;
  }
  return verdict;
}

}  // namespace

StoreVerdict check_store(const std::filesystem::path& store, const std::filesystem::path& note,
                         std::vector<LogKeyPtr> keys, const std::set<Digest>& accepted,
                         const sign::Registry& registry, Micros now, std::size_t jobs) {
  const std::optional<Seal> noted = noted_seal(store, note);
  const Request request{.stores = {store},
                        .open = open_source,
                        .keys = std::move(keys),
                        .partial = true,
                        .is_up_to_date = true,
                        .accepted = accepted,
                        .accepts_discontinuities = true,
                        .now = now,
                        .scope = {.after_seal = noted ? noted->number : -1},
                        .stops_at_first_finding = true,
                        .jobs = jobs};
  Verification verification(request, registry);
  std::optional<std::int64_t> first_seal;
  std::optional<Seal> last_sound;
  std::optional<Seal> latest;
  // A seal's records are checked after it is heard of, so it counts as sound only at the next one.
  verification.check(request.scope, {}, [&](const Seal& seal) {
    if (!first_seal) first_seal = seal.number;
    last_sound = std::exchange(latest, seal);
  });
  if (verification.findings().empty()) last_sound = latest;

  const Seal from = noted.value_or(Seal());
  if (last_sound &&
      (last_sound->number < from.number || last_sound->number >= from.number + kSealsBetweenNotes ||
       last_sound->end_seq() >= from.end_seq() + kRecordsBetweenNotes)) {
    write_note(note, fmt::format("{}\n{}\n", last_sound->number, to_hex(last_sound->tail)));
  }
  StoreVerdict verdict =
      verdict_for_mirror(verification.report(), first_seal.value_or(0), PackedHistory(store).end());
  verdict.end = last_sound ? last_sound->number + 1 : 0;
  return verdict;
}

}  // namespace ratchetlog::mirror
