#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/duration.hpp"
#include "verifier/output/json.hpp"
#include "verifier/output/summary.hpp"

namespace ratchetlog {
namespace {

Json time_or_null(std::optional<Micros> time) { return time ? Json(format_instant(*time)) : Json(); }
Json first_of(const std::optional<RowSpan>& span) { return span ? Json(span->first) : Json(); }
Json last_of(const std::optional<RowSpan>& span) { return span ? Json(span->last) : Json(); }

Json as_json(const Finding& finding) {
  return {{"kind", name_of(finding.fault)},       {"first_seq", first_of(finding.records)},
          {"last_seq", last_of(finding.records)}, {"first_seal", first_of(finding.seals)},
          {"last_seal", last_of(finding.seals)},  {"period", or_null(finding.period)},
          {"message", finding.message()}};
}

Json as_json(const Tally& tally) {
  if (tally.count == 0) return nullptr;
  return {{"first_seq", tally.seqs.first},
          {"last_seq", tally.seqs.last},
          {"earliest", format_instant(tally.earliest)},
          {"latest", format_instant(tally.latest)}};
}

Json as_json(const StepProtection& range) {
  return {{"first_seq", range.records.first},
          {"last_seq", range.records.last},
          {"sealed_at", format_instant(range.sealed_at)}};
}

Json as_json(const Prune& prune) {
  return {{"before_period", prune.before_period},
          {"period", prune.sealed_in_period},
          {"sealed_at", format_instant(prune.sealed_at)},
          {"key", to_hex(prune.key)},
          {"min_retention", format_duration(prune.min_retention)}};
}

Json as_json(const Hole& hole) {
  return {{"first_seq", hole.records.first},
          {"last_seq", hole.records.last},
          {"earliest", hole.times.first == RowSpan().first ? Json() : Json(format_instant(hole.times.first))},
          {"latest", format_instant(hole.times.last)},
          {"archives", hole.archives}};
}

Json as_json(const KeyInUse& key) {
  return {{"fingerprint", to_hex(key.identity)},
          {"first_period", key.first_period},
          {"given", key.was_given},
          {"fresh", key.is_fresh},
          {"scheme", key.scheme},
          {"min_retention", format_duration(key.policy.min_retention)},
          {"officer", key.policy.officer ? Json(to_hex(*key.policy.officer)) : Json()}};
}

Json as_json(const Redaction& order) {
  return {{"seq", order.seq},
          {"leaf", to_hex(order.leaf)},
          {"ordered_at", format_instant(order.ordered_at)},
          {"reason", order.reason}};
}

Json seq_before(std::int64_t end_seq) { return end_seq > 0 ? Json(end_seq - 1) : Json(); }

Json as_json(const Attested& attested) {
  if (attested.parties.empty()) return nullptr;
  Json parties = Json::array();
  for (const Attested::PartyReach& party : attested.parties) {
    parties.push_back({{"name", party.name},
                       {"last_seq", seq_before(party.end_seq)},
                       {"until", time_or_null(party.last_at)},
                       {"longest_wait_seconds", party.longest_wait / kSecond}});
  }
  return {{"quorum", attested.quorum},
          {"records", attested.records},
          {"last_seq", seq_before(attested.end_seq)},
          {"until", time_or_null(attested.until())},
          {"parties", parties}};
}

template <typename Item>
Json as_json(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(as_json(item));
  return list;
}

}  // namespace

std::string summary_as_json(const Report& report) {
  const std::optional<Extent>& extent = report.extent;
  Json out = {{"verdict", name_of(report.verdict())},
              {"complete", report.complete()},
              {"name", report.log_name},
              {"fingerprint", to_hex(report.log)},
              {"records", report.records()},
              {"periods", report.periods},
              {"begins_at", extent ? Json(format_instant(extent->begins_at)) : Json()},
              {"ends_at", extent ? Json(format_instant(extent->ends_at)) : Json()},
              {"stopped", extent && extent->stopped},
              {"next_seal_due", time_or_null(extent ? extent->next_due : std::nullopt)},
              {"overdue", extent && extent->is_overdue},
              {"protected", report.step_protected ? as_json(*report.step_protected) : Json()},
              {"compromised_at", time_or_null(report.break_in.time)},
              {"compromised_period", or_null(report.break_in.period)}};
  for (const Trust trust : kTrustLevels) {
    const std::string name(name_of(trust));
    out["counts"][name] = report.tally(trust).count;
    out["ranges"][name] = as_json(report.tally(trust));
  }
  out["trusted_by_arrival"] = report.trusted_by_arrival;
  out["attested"] = as_json(report.attested);
  out["keys"] = as_json(report.keys);
  out["prunes"] = as_json(report.prunes);
  out["holes"] = as_json(report.holes);
  out["redacted"] = report.redacted;
  out["redactions"] = as_json(report.redactions);
  out["findings"] = as_json(report.findings.list());
  out["not_checked"] = report.not_checked;
  out["notes"] = report.notes;
  return json_line(out);
}

}  // namespace ratchetlog
