#include "verifier/inspect/seals.hpp"

#include <fmt/ranges.h>

#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/escape.hpp"
#include "verifier/output/json.hpp"
#include "verifier/output/result.hpp"
#include "verifier/rules/verify.hpp"

namespace ratchetlog {
namespace {

// What sets a closing seal apart from the routine ones. Every closing seal repeats the newest prune, so only
// the one that moves it past `pruned_before` is marked.
std::vector<std::string> remarks_on(const Seal& seal, std::int64_t pruned_before) {
  const Extensions& extensions = seal.extensions;
  std::vector<std::string> remarks;
  if (seal.number == 0) remarks.emplace_back("begins the log");
  if (extensions.discontinuity) remarks.push_back("discontinuity: " + printable(*extensions.discontinuity));
  if (extensions.successor) remarks.push_back("hands over to key " + to_hex(*extensions.successor));
  if (extensions.pruned_before > pruned_before)
    remarks.push_back(fmt::format("periods before {} are pruned", *extensions.pruned_before));
  if (extensions.archive) remarks.push_back("names the archive " + printable(extensions.archive->file_name));
  if (seal.stops()) remarks.emplace_back("the daemon stops");
  return remarks;
}

std::string seal_as_text(const Seal& seal, const std::vector<std::string>& remarks) {
  return fmt::format("{:>8} {:>7}  {}  {}{}{}\n", seal.number, seal.period, format_instant(seal.sealed_at),
                     to_hex(seal.hash()), remarks.empty() ? "" : "  ", fmt::join(remarks, "; "));
}

std::string seal_as_json(const Seal& seal, const std::vector<std::string>& remarks) {
  const Extensions& extensions = seal.extensions;
  const Json object = {{"seal", seal.number},
                       {"period", seal.period},
                       {"sealed_at", format_instant(seal.sealed_at)},
                       {"hash", to_hex(seal.hash())},
                       {"records", seal.end_seq()},
                       {"key", to_hex(seal.key)},
                       {"stops", seal.stops()},
                       {"discontinuity", or_null(extensions.discontinuity)},
                       {"successor", extensions.successor ? Json(to_hex(*extensions.successor)) : Json()},
                       {"pruned_before", or_null(extensions.pruned_before)},
                       {"archive", extensions.archive ? Json(extensions.archive->file_name) : Json()},
                       {"remarks", remarks}};
  return json_line(object);
}

}  // namespace

int run_seals(const SealsOptions& options) {
  const auto period = options.period ? std::optional(read_period("--period", *options.period)) : std::nullopt;
  const RowSpan times = scope_of(options.range).times;
  const sign::Registry registry = registry_of(options.check);
  Request request = request_of(options.check, registry);
  request.partial = true;
  request.accepts_discontinuities = true;  // They are what the reader has come to look up.
  request.scope = {.times = times, .reads_records = false};

  std::int64_t listed = 0;
  std::int64_t pruned_before = 0;
  const Report report = verify(request, registry, {}, [&](const Seal& seal) {
    if (!seal.closes()) return;
    const std::int64_t earlier = std::exchange(pruned_before, seal.extensions.pruned_before.value_or(0));
    if (!times.contains(seal.sealed_at) || seal.period != period.value_or(seal.period)) return;
    if (listed++ == 0 && !options.json)
      write_result(fmt::format("{:>8} {:>7}  {:27}  {}\n", "SEAL", "PERIOD", "SEALED AT", "HASH"));
    write_result((options.json ? seal_as_json : seal_as_text)(seal, remarks_on(seal, earlier)));
  });

  if (listed == 0) fmt::print(stderr, "ratchetlog: no authentic closing seal matches\n");
  for (const Finding& finding : report.findings.list())
    fmt::print(stderr, "ratchetlog: {}: {}\n", name_of(finding.fault), finding.message());
  return static_cast<int>(report.verdict());
}

}  // namespace ratchetlog
