#include "verifier/arbitrate/ruling.hpp"

#include <fmt/core.h>

#include "schema/base/calendar.hpp"

namespace ratchetlog {
namespace {

std::string name_record(const Sealed& at) {
  return fmt::format("record {} of {}", at.seq, format_for_people(at.time));
}

// What the server has done wrong, if anything.
std::optional<std::string> case_against_server(const Dispute& dispute, const Footing& footing) {
  if (dispute.request.client.server != dispute.report.log)
    return "The server gave a receipt for a request made out to another log.";
  if (dispute.authority == false)
    return "The request comes from a key that is not in the enrolment given for this name, so the server "
           "enrolled another.";
  if (dispute.forked)
    return "The server signed two seals with the receipt's number, and its log shows the other one.";
  // An honest export or mirror cannot prove its end.
  const bool damaged = std::ranges::any_of(
      dispute.report.findings.list(), [](const Finding& each) { return each.fault != Fault::kTruncated; });
  const bool lacks_something =
      !dispute.history.shows(dispute.seq) || footing.kind <= Footing::Kind::kServersWord;
  if (damaged && lacks_something) {
    return fmt::format(
        "The server must keep the evidence, but its log does not verify, and does not show {}.",
        dispute.history.shows(dispute.seq) ? "the device's chain"
                                           : "the record that it gave this receipt for");
  }
  if (footing.kind == Footing::Kind::kBroken)
    return fmt::format("The server gave a receipt, but cannot show that the device signed: {}.",
                       footing.flaw);
  const std::optional<Sealed>& revocation = dispute.history.revocation();
  // A request that was on its way to the disk can be sealed just after the revocation.
  if (revocation && revocation->seq < dispute.seq && revocation->time < dispute.record.received_at &&
      !reuses_key(dispute.record))
    return fmt::format("The server accepted the request after it had revoked the device, in {}.",
                       name_record(*revocation));
  return std::nullopt;
}

// What keeps the evidence from binding anyone, if anything.
std::optional<std::string> room_for_doubt(const Dispute& dispute, const Footing& footing) {
  if (dispute.after_the_end) {
    return "The stores end before the receipt's record. Ask for a newer copy; if there is none, the server "
           "has dropped an entry that it gave a receipt for.";
  }
  if (footing.kind == Footing::Kind::kServersWord) {
    if (!dispute.report.starts_at_beginning)
      return "The stores lack the log's beginning, and with it a part of the device's chain. Ask for the "
             "rest.";
    if (!footing.doubt.empty()) return footing.doubt + ". Bring the archives, or the missing receipts.";
    if (footing.since == dispute.request.counter && footing.at.seq == dispute.seq) {
      return "What came before this request was pruned or redacted, so nothing else ties its key to the "
             "device. Bring the archives, or earlier receipts.";
    }
  }
  if (!footing.at.trusted) {
    return fmt::format("The chain rests on {}, which an intruder could have written. Bring {}.",
                       name_record(footing.at),
                       footing.since == 0 ? "the enrolment" : "the archives, or earlier receipts");
  }
  return std::nullopt;
}

std::string describe_chain(const Dispute& dispute, const Footing& footing) {
  const std::string start = footing.kind == Footing::Kind::kAuthority ? "the enrolment given"
                            : footing.kind == Footing::Kind::kSealedEnrolment
                                ? "its enrolment, in " + name_record(footing.at)
                                : fmt::format("its key {}, in {}", footing.since, name_record(footing.at));
  return fmt::format("An unbroken chain of the device's one-time signatures leads from {}{} to request {}.",
                     start, footing.kind == Footing::Kind::kAuthority ? "" : ",", dispute.request.counter);
}

void note_assumptions(const Footing& footing, std::vector<std::string>& notes) {
  if (footing.kind == Footing::Kind::kSealedEnrolment)
    notes.emplace_back("That the enrolled key is the device's is the log's word. --enrolment checks it.");
  if (footing.kind == Footing::Kind::kServersWord) {
    notes.emplace_back(
        "What came before was pruned or redacted, so that key is the server's word from that time. The "
        "archives, or the device's receipts, would prove it or refute it.");
  }
}

}  // namespace

Ruling rule(const Dispute& dispute) {
  const Footing footing = walk_chain(dispute.history, dispute.request, dispute.authority.value_or(false));
  Ruling ruling{.notes = dispute.report.notes};
  if (const auto& findings = dispute.report.findings.list(); !findings.empty())
    ruling.notes.push_back(fmt::format("The log does not verify: {}. 'ratchetlog verify' says more.",
                                       findings.front().message()));

  if (auto fault = case_against_server(dispute, footing)) {
    ruling.decision = Decision::kServerCheated;
    ruling.reason = std::move(*fault);
  } else if (auto doubt = room_for_doubt(dispute, footing)) {
    ruling.reason = std::move(*doubt);
  } else {
    ruling.decision = footing.reused ? Decision::kDeviceCheated : Decision::kDeviceBound;
    ruling.reason = describe_chain(dispute, footing);
    if (footing.reused)
      ruling.reason = fmt::format("The device signed two requests with its one-time key {}. {}",
                                  *footing.reused, ruling.reason);
    ruling.footing = footing;
    note_assumptions(footing, ruling.notes);
    return ruling;
  }
  const bool signed_all_the_same = footing.kind > Footing::Kind::kServersWord && footing.at.trusted &&
                                   dispute.authority != false &&
                                   dispute.request.client.server == dispute.report.log;
  if (signed_all_the_same) {
    ruling.footing = footing;
    ruling.notes.push_back("The device did sign this request. " + describe_chain(dispute, footing));
  }
  return ruling;
}

}  // namespace ratchetlog
