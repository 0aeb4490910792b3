#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"
#include "verifier/output/entries.hpp"
#include "verifier/query/context.hpp"
#include "verifier/serve/answers.hpp"
#include "verifier/serve/reply.hpp"

namespace ratchetlog::serve {
namespace {

constexpr std::int64_t kNeighboursOnEachSide = 5;

// Null if no authentic seal covers the record.
Json seal_of(LogSearch& log, std::int64_t seq) {
  const Scope scope{.seqs = RowSpan::only(seq), .reads_records = false};
  Json found;
  log.verification().check(scope, {}, [&](const Seal& seal) {
    if (!scope.touches(seal)) return;
    found = {{"number", std::to_string(seal.number)},
             {"period", std::to_string(seal.period)},
             {"sealed at", format_instant(seal.sealed_at)},
             {"records", fmt::format("{} to {}", seal.first_seq, seal.end_seq() - 1)},
             {"hash", to_hex(seal.hash())},
             {"key", to_hex(seal.key)}};
  });
  return found;
}

}  // namespace

void answer_record(const View& view) {
  const Json& wanted = view.question.at("record");
  const std::int64_t seq = seq_from(wanted.at("seq"));
  const std::size_t log = wanted.at("logIndex");
  if (log >= view.logs.members().size()) throw Error("there is no such log");
  const TimeKind time = view.selection.time;

  SearchOutcome outcome(view.logs);
  ContextSearch context(
      view.logs, {kNeighboursOnEachSide, kNeighboursOnEachSide, view.question.value("isOfAnySender", false)},
      outcome);
  Search search(view.logs, view.records(log, RowSpan::only(seq)), {.checks_structure = false});
  bool is_found = false;
  search.oldest_first([&](const FoundEntry& entry) {
    std::string members;
    EntryWriter({.form = "json"}).append(members, entry);
    send({{"record", {{"row", row_of(entry, time)}, {"members", members}}}});
    context.add_match(entry);
    is_found = true;
  });
  if (is_found) send({{"seal", seal_of(search.logs().front(), seq)}});
  search.report_to(outcome);

  Json neighbours = Json::array();
  if (is_found)
    context.read(time, false, [&](const FoundEntry& entry) { neighbours.push_back(row_of(entry, time)); });
  send_outcome(view.logs, outcome);
  if (!is_found) throw Error("The stores hold no record {}.", seq);
  send({{"neighbours", neighbours}});
}

}  // namespace ratchetlog::serve
