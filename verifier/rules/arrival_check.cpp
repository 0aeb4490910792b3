#include "verifier/rules/arrival_check.hpp"

#include "schema/base/plural.hpp"

namespace ratchetlog {

bool ArrivalCheck::came_in_time(const Seal& seal, const Digest& hash) {
  if (!last_answer_ || last_answer_->first != hash)
    last_answer_ = {hash, is_trusted_by_arrival(break_in_, seal.period, arrival_of_(seal, hash))};
  return last_answer_->second;
}

void ArrivalCheck::note_misuse(const SealGroup& group) {
  if (!arrival_of_) return;
  std::set<Digest> early;
  bool has_late_copy = false;
  for (const SealCopy& copy : group.copies) {
    if (!copy.hash) continue;
    if (came_in_time(copy.row.seal, *copy.hash)) {
      early.insert(*copy.hash);
    } else {
      has_late_copy = true;
    }
  }
  // One early side of a fork and one late is just what an intruder leaves.
  if (early.empty() || (early.size() == 1 && has_late_copy)) return;
  std::optional<std::int64_t>& first = anchors_.misuse_before_break_in;
  first = std::min(group.number, first.value_or(group.number));
}

bool ArrivalCheck::trusts(const Seal& seal) {
  if (!arrival_of_) return false;
  const std::optional<std::int64_t>& misuse = anchors_.misuse_before_break_in;
  if (misuse && (seal.number >= *misuse || anchors_.doubted().contains(seal.number))) return false;
  return came_in_time(seal, seal.hash());
}

void explain_arrivals(const Request& request, const Anchors& anchors, Report& report) {
  if (request.mirror_name.empty() || !report.break_in.time) return;
  std::string& note = report.about_arrivals;
  if (!request.arrival_of) {
    note = fmt::format(
        "{0} has a mirror's arrival times, which were not used, as an intruder could have written them. If "
        "it is "
        "your own mirror's folder and was out of his reach, pass --arrivals {0} to trust all that arrived "
        "before "
        "the break-in.",
        request.mirror_name);
  } else if (report.trusted_by_arrival == 0) {
    note = fmt::format("No further record is trusted for the arrival times in {}.", request.mirror_name);
  } else {
    note = fmt::format(
        "Trust in {} rests on arrival at the mirror {} before the break-in. That assumes that its clock was "
        "right, and that the intruder never reached it.",
        counted(report.trusted_by_arrival, "record"), request.mirror_name);
  }
  if (anchors.misuse_before_break_in) {
    note += fmt::format(
        " Seal {} shows misuse of the key, yet arrived before the break-in, which may therefore have been "
        "earlier. Arrival times were not used from there on.",
        *anchors.misuse_before_break_in);
  }
  report.notes.push_back(note);
}

}  // namespace ratchetlog
