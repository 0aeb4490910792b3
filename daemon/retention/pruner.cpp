#include "daemon/retention/pruner.hpp"

#include "daemon/files/note_file.hpp"
#include "daemon/retention/archive.hpp"
#include "schema/format/events.hpp"
#include "schema/store/removal.hpp"
#include "schema/text/codecs.hpp"
#include "schema/time/calendar.hpp"

namespace ratchetlog {
namespace {

constexpr Micros kLongestUnquestionedGap = kDay;
constexpr std::int64_t kSealsBetweenMarks = 10'000;
constexpr const char* kHeld = "a legal hold is in force";

std::filesystem::path marks_file(const Folder& folder) { return folder.path / "prune-marks"; }

}  // namespace

Pruner::Pruner(Folder folder, Host& host, const sign::Registry& registry, WithSealer with_sealer,
               std::function<void()> keep_going)
    : folder_(std::move(folder)),
      host_(host),
      registry_(registry),
      with_sealer_(std::move(with_sealer)),
      keep_going_(std::move(keep_going)) {
  load_marks();
}

// Without them pruning only waits for a person, so a file that cannot be read is no error.
void Pruner::load_marks() {
  const std::vector<std::string> lines = read_note(marks_file(folder_));
  if (lines.size() != 2) return;
  clock_checked_to_ = parse_count(lines[0]).value_or(0);
  accepted_ = parse_count(lines[1]).value_or(0);
}

// In place, as a full disk is when pruning matters most; and of one size, so that no old byte is left over.
void Pruner::save_marks() {
  const std::string marks = fmt::format("{:019}\n{:019}\n", clock_checked_to_, accepted_);
  host_.write_durably(marks_file(folder_), bytes_of(marks), kOwnerOnly);
}

// The log itself shows a step or an outage, so no crash can make the daemon forget one.
std::optional<std::string> Pruner::doubt_about_clock(Closings& closings, Micros now, bool is_vouched_for) {
  std::optional<ClosingRow> last;
  std::optional<Micros> after_gap;
  const auto reach = [&](Micros time) {
    if (!is_vouched_for && last && time - last->next_due > kLongestUnquestionedGap) after_gap = time;
    return !after_gap;
  };
  closings.scan(is_vouched_for ? last_pruned_.number : clock_checked_to_, [&](const ClosingRow& closing) {
    keep_going_();
    if (reach(closing.sealed_at)) last = closing;
    return !after_gap;
  });
  if (!last) return "the store is shorter than it was; run 'ratchetlogctl prune' if that is as it should be";
  if (!after_gap) reach(now);
  const std::int64_t before = std::exchange(clock_checked_to_, last->number);
  if (is_vouched_for || before / kSealsBetweenMarks != clock_checked_to_ / kSealsBetweenMarks) save_marks();
  if (!after_gap) return std::nullopt;
  return fmt::format("the clock went from {} to {}; if it is right, run 'ratchetlogctl prune'",
                     format_for_people(last->sealed_at), format_for_people(*after_gap));
}

ClosingRow Pruner::last_due(Closings& closings, const PruneOrder& order, Micros now, Micros min_retention,
                            PruneOutcome& outcome) {
  // The margin keeps a small difference between clocks from making an honest prune look early.
  const Micros age = std::max(*order.config.age, min_retention + std::min(min_retention / 10, kDay));
  const Micros cutoff = now - age;
  std::optional<Micros> accepted_time;
  closings.scan(accepted_, [&](const ClosingRow& closing) {
    if (closing.number == accepted_) accepted_time = closing.sealed_at;
    return false;
  });

  ClosingRow due = last_pruned_;
  closings.scan(last_pruned_.number + 1, [&](const ClosingRow& closing) {
    keep_going_();
    const bool is_capped = accepted_time && closing.number < accepted_;
    const Micros time = is_capped ? std::min(closing.sealed_at, *accepted_time) : closing.sealed_at;
    const bool has_first_records = due.end_seq == last_pruned_.end_seq && closing.end_seq > due.end_seq;
    if (time > now + kLongestUnquestionedGap) {
      outcome.waiting =
          fmt::format("period {} is dated {}; see 'prune --accept'", closing.period, format_for_people(time));
    }
    if (time > cutoff - (has_first_records && !order.by_hand ? prune_step(age) : 0)) return false;
    if (closing.number >= order.first_seal_needed) {
      outcome.waiting = fmt::format("period {} has not been sent off the host yet", closing.period);
      return false;
    }
    due = closing;
    return true;
  });
  return due;
}

// A hold is placed on the sealer's thread too, so none can slip between this look and the step.
bool Pruner::remove_announced() {
  bool is_held = false;
  for (bool has_more = true; has_more;) {
    with_sealer_([&](Pacer& pacer) {
      is_held = std::filesystem::exists(legal_hold_file(folder_));
      pacer.do_what_is_due();  // Seals the announcement, or throws.
      const auto announced = pacer.sealer().head().pruned_before;
      has_more = !is_held && announced && prune_some(pacer.sealer().store(), *announced);
    });
  }
  return !is_held;
}

PruneOutcome Pruner::run(const PruneOrder& order) {
  if (!remove_announced()) return {.waiting = kHeld};
  std::int64_t pruned_before = 0;
  PublicKeyFile key;
  with_sealer_([&](Pacer& pacer) {
    pruned_before = pacer.sealer().head().pruned_before.value_or(0);
    key = pacer.sealer().signer().public_key();
  });
  Closings closings(folder_);
  closings.scan(last_pruned_.number + 1, [&](const ClosingRow& closing) {
    if (closing.period < pruned_before) last_pruned_ = closing;
    return closing.period < pruned_before;
  });
  if (order.accepted) {
    const auto accepted = closings.with_hash(*order.accepted);
    if (!accepted) throw Error("no closing seal has the hash {}", to_hex(*order.accepted));
    accepted_ = accepted->number;
  }

  const Micros now = host_.wall();
  if (auto doubt = doubt_about_clock(closings, now, order.by_hand)) return {.waiting = std::move(*doubt)};
  PruneOutcome outcome;
  const ClosingRow due = last_due(closings, order, now, key.policy.min_retention, outcome);
  if (due.end_seq <= last_pruned_.end_seq) return outcome;

  outcome.done =
      fmt::format("pruned records {} to {}, of the periods up to {}, which closed at {}",
                  last_pruned_.end_seq, due.end_seq - 1, due.period, format_instant(due.sealed_at));
  if (order.config.archive) {
    const ArchiveJob job{folder_,
                         key,
                         *order.config.archive,
                         {last_pruned_.number + 1, due.number},
                         {last_pruned_.period + 1, due.period}};
    outcome.done += fmt::format("; they are archived in {}",
                                write_archive(job, closings.reader(), registry_, keep_going_).string());
  }
  with_sealer_([&](Pacer& pacer) {
    if (std::filesystem::exists(legal_hold_file(folder_))) return outcome.done.clear();
    pacer.sealer().announce_prune(due.period + 1);
    pacer.sealer().note({std::string(kPrunedEvent), outcome.done});
  });
  if (!remove_announced()) outcome.waiting = kHeld;
  return outcome;
}

}  // namespace ratchetlog
