#include <unistd.h>

#include <map>

#include "schema/base/calendar.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/proof/bundle_check.hpp"
#include "schema/proof/proof.hpp"
#include "verifier/bundle/commands.hpp"
#include "verifier/output/entries.hpp"
#include "verifier/output/result.hpp"
#include "verifier/rules/attest/attester_set.hpp"

namespace ratchetlog {
namespace {

// For each batch, the time by which a quorum had vouched for it.
using VouchedTimes = std::vector<std::optional<Micros>>;

class BundleReport {
 public:
  BundleReport(const Request& request, EntryStyle style) : request_(request), writer_(std::move(style)) {}

  void add(const CheckedBundle::Log& log) {
    const VouchedTimes vouched = vouched_times(log);
    std::int64_t records = 0;
    std::int64_t vouched_records = 0;
    Micros vouched_by = 0;
    for (std::size_t i = 0; i < log.batches.size(); ++i) {
      const auto& [seal, members] = log.batches[i];
      const Trust trust = trust_of(seal, vouched[i]);
      for (const auto& [seq, block] : members) {
        const Record& record = block.records.front();
        writer_.append(entries_, {{seq, seal.period, trust, record}, log.name});
        has_imported_ = has_imported_ || record.transport == Transport::kFile;
      }
      records += std::ssize(members);
      exposed_ += trust == Trust::kTrusted ? 0 : std::ssize(members);
      vouched_records += vouched[i] ? std::ssize(members) : 0;
      vouched_by = std::max(vouched_by, vouched[i].value_or(0));
    }

    const Seal& first = log.batches.front().seal;
    const Seal& last = log.batches.back().seal;
    const std::string periods = first.period == last.period
                                    ? fmt::format("period {}", first.period)
                                    : fmt::format("periods {} to {}", first.period, last.period);
    const std::string from = format_for_people(first.sealed_at);
    const std::string to = format_for_people(last.sealed_at);
    words_ += fmt::format("{} record{} of log {} {} sealed in {}, {}.\n", records, records == 1 ? "" : "s",
                          log.name, records == 1 ? "was" : "were", periods,
                          from == to ? "at " + from : fmt::format("from {} to {}", from, to));
    if (request_.attesters) {
      words_ += vouched_records == 0
                    ? "The quorum of the parties given vouches for none of them.\n"
                    : fmt::format("The quorum of the parties given had vouched for {} of them by {}.\n",
                                  vouched_records, format_for_people(vouched_by));
      if (request_.requires_vouching && vouched_records < records)
        refusal_ = "not all of its records are vouched for";
    } else if (!log.attested.empty()) {
      words_ += "Not checked: its cosignatures or time stamps. Give --witness or --tsa-root.\n";
    }
  }

  // Why it proves nothing after all, if so.
  const std::string& refusal() const { return refusal_; }

  int print(const std::string& note, bool is_for_people) {
    if (has_imported_)
      words_ += "Some were read from files, so nothing shows what became of those before then.\n";
    words_ += exposed_ > 0
                  ? fmt::format("An intruder may have written {} of them, which are marked.\n", exposed_)
                  : "Only someone with the key of a record's period or an earlier one can have forged it.\n";
    words_ +=
        "The bundle's maker chose these records. It does not show that there are no others like them.\n";
    if (!note.empty())
      words_ += fmt::format("Its maker's note, which nothing vouches for: {}\n", printable(note));
    write_result(writer_.heading() + entries_ + (is_for_people ? words_ : ""));
    if (!is_for_people) fmt::print(stderr, "{}", words_);
    return static_cast<int>(exposed_ > 0 ? Verdict::kExposed : Verdict::kIntact);
  }

 private:
  VouchedTimes vouched_times(const CheckedBundle::Log& log) {
    VouchedTimes result(log.batches.size());
    if (!request_.attesters) return result;
    const Attesters& attesters = *request_.attesters;
    std::vector<std::map<std::size_t, Micros>> by_party(log.batches.size());
    for (const CheckedBundle::Attested& each : log.attested) {
      const Seal& seal = each.checkpoint.seal;
      const Attestations said = attesters.examine(
          head_text(log.name, {static_cast<std::uint64_t>(seal.end_seq()), seal.root}), each.lines);
      if (said.fault) refusal_ = *said.fault;
      const Digest imprint = stamp_imprint(each.checkpoint);
      for (const Vouch& vouch : said.vouches) {
        if (vouch.imprint.value_or(imprint) != imprint) refusal_ = "a time stamp is of another checkpoint";
        for (std::size_t i = each.first_batch; i < each.end_batch; ++i) {
          Micros& earliest = by_party[i].emplace(vouch.party, vouch.time).first->second;
          earliest = std::min(earliest, vouch.time);
        }
      }
    }
    for (std::size_t i = 0; i < result.size(); ++i) {
      std::vector<Micros> times;
      for (const auto& [party, time] : by_party[i]) times.push_back(time);
      std::ranges::sort(times);
      if (times.size() >= attesters.quorum) result[i] = times.at(attesters.quorum - 1);
    }
    return result;
  }

  // The margin covers the fraction of a second that cosignatures and stamps leave out.
  Trust trust_of(const Seal& seal, std::optional<Micros> vouched_at) const {
    const std::optional<Micros> break_in = request_.break_in.time;
    if (break_in && vouched_at && *vouched_at < *break_in - kErasureMargin) return Trust::kTrusted;
    if (was_key_taken(request_, seal)) return Trust::kPostCompromise;
    return break_in ? Trust::kSuspect : Trust::kTrusted;
  }

  const Request& request_;
  const EntryWriter writer_;
  std::string entries_;
  std::string words_;
  std::string refusal_;
  std::int64_t exposed_ = 0;
  bool has_imported_ = false;
};

int run_check_of_bundle(const CheckProofOptions& options, std::string_view text) {
  const sign::Registry registry = registry_of(options.check);
  const Request request = request_of(options.check, registry);
  const std::optional<Bundle> bundle = Bundle::parse(text);
  if (!bundle) return refuse_proof(options.proof, "it is damaged");
  const CheckedBundle checked = check_bundle(*bundle, request.keys, registry);
  if (!checked.refusal.empty()) return refuse_proof(options.proof, checked.refusal);

  BundleReport report(request, {.form = options.output,
                                .on_terminal = isatty(STDOUT_FILENO) == 1,
                                .in_colour = wants_colour("auto"),
                                .names_log = checked.logs.size() > 1});
  for (const CheckedBundle::Log& log : checked.logs) report.add(log);
  if (!report.refusal().empty()) return refuse_proof(options.proof, report.refusal());
  return report.print(bundle->note, options.output == "short" || options.output == "verbose");
}

}  // namespace

int run_check(const CheckProofOptions& options) {
  const CheckOptions& check = options.check;
  const std::string text = read_small_file(options.proof, Proof::kMaxFile);
  const bool is_bundle = naming_in_errors(options.proof, [&] { return Bundle::is_in(text); });
  const bool has_attesters = !check.attest.witnesses.empty() || !check.attest.tsa_roots.empty();
  if (!check.compromised_at.empty() && !(is_bundle && has_attesters)) {
    throw Error(
        "--compromised-at {}. Run 'show --compromised-at' on the whole log, and give the first period that "
        "is not trusted as --compromised-period",
        is_bundle ? "needs --witness or --tsa-root here, as nothing else in a bundle dates its periods"
                  : "cannot judge a proof, as nothing in one dates its period");
  }
  return is_bundle ? run_check_of_bundle(options, text) : run_check_of_proof(options, text);
}

}  // namespace ratchetlog
