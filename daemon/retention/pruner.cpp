#include "daemon/retention/pruner.hpp"

#include "daemon/files/note_file.hpp"
#include "daemon/retention/archive.hpp"
#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/duration.hpp"
#include "schema/log/format/events.hpp"
#include "schema/store/slice/verbatim.hpp"

namespace ratchetlog {
namespace {

constexpr Micros kLongestUnquestionedGap = ClockSteps::kLongestUnquestionedGap;
constexpr std::int64_t kSealsBetweenMarks = 10'000;
constexpr const char* kHeld = "a legal hold is in force";

std::filesystem::path marks_file(const Folder& folder) { return folder.path / "prune-marks"; }

// What comes before the store's first seal. An archive must not claim what stayed in a damaged store.
ClosingRow start_of_store(ClosingSeals& closings) {
  ClosingRow start;
  closings.reader()([&](LogQueries& store) {
    const std::optional<SealRow> first = store.oldest_seal();
    if (!first || !first->sound || !first->seal.follows_damaged_store()) return;
    start = {
        .number = first->seal.number - 1, .period = first->seal.period - 1, .end_seq = first->seal.first_seq};
  });
  return start;
}

}  // namespace

Pruner::Pruner(Folder folder, Host& host, const sign::Registry& registry, WithSealer with_sealer,
               std::function<void()> keep_going)
    : folder_(std::move(folder)),
      host_(host),
      registry_(registry),
      with_sealer_(std::move(with_sealer)),
      keep_going_(std::move(keep_going)),
      steps_(folder_.path / "prune-steps",
             [this](const auto& file, std::string_view text) { write_file(file, text); }) {
  load_marks();
}

// A new file needs room, and only the sealer's thread may spend the reserve.
void Pruner::write_file(const std::filesystem::path& file, std::string_view text) {
  const auto write = [&] { host_.write_durably(file, bytes_of(text), kOwnerOnly); };
  try {
    write();
  } catch (const Error&) {
    with_sealer_([&](Pacer& pacer) { pacer.write(write); });
  }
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
  write_file(marks_file(folder_), marks);
}

// The log itself shows a step or an outage, so no crash can make the daemon forget one.
std::optional<std::string> Pruner::doubt_about_clock(ClosingSeals& closings, Micros now,
                                                     bool is_vouched_for) {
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

ClosingRow Pruner::last_due(ClosingSeals& closings, const PruneOrder& order, Micros now, Micros min_retention,
                            PruneOutcome& outcome) {
  // The margin keeps a small difference between clocks from making an honest prune look early. Short outages
  // may use up half of it.
  const Micros margin = std::min(min_retention / 10, kDay);
  const Micros age = std::max(*order.config.age, min_retention + margin);
  const std::optional<Micros> accepted_time = closings.time_to_vouch_for(accepted_);
  PeriodDating dating = dating_of_pruned_;
  if (accepted_time && last_pruned_.number < accepted_ && dating.latest() > *accepted_time)
    dating.restart_at(*accepted_time);

  ClosingRow due = last_pruned_;
  ClosingRow due_before = due;
  closings.scan(last_pruned_.number + 1, [&](const ClosingRow& closing) {
    keep_going_();
    const bool is_capped = accepted_time && closing.number < accepted_;
    dating.add(is_capped ? std::min(closing.sealed_at, *accepted_time) : closing.sealed_at);
    const Micros time = dating.latest();
    if (time > now + kLongestUnquestionedGap) {
      outcome.waiting =
          fmt::format("period {} is dated {}; see 'prune --accept'", closing.period, format_for_people(time));
    }
    const ClockSteps::Allowance younger = steps_.allowance_for(closing.number);
    const bool has_first_records = due.end_seq == last_pruned_.end_seq && closing.end_seq > due.end_seq;
    const Micros gathering =
        has_first_records && !order.by_hand && !order.is_out_of_room ? prune_step(age) : 0;
    const Micros least_age = min_retention + margin / 2;
    outcome.next_due = time + std::max(age + younger.certain, least_age + younger.possible);
    if (time > now - age - gathering) return false;

    // A period that a slow clock dated goes only together with a later one that is due.
    if (now < kEarliestPossibleTime ? dating.clock_had_gone_back() : dating.clock_was_behind()) return true;
    if (time > now - age - younger.certain) return false;
    if (time > now - least_age - younger.possible) {
      if (time <= now - age - std::max(prune_step(age), kLongestUnquestionedGap) &&
          due.end_seq == last_pruned_.end_seq) {
        outcome.waiting = fmt::format(
            "the daemon was down, or the clock stepped forward, for {} in all; if the clock is right, run "
            "'ratchetlogctl prune'",
            format_duration(younger.possible / kMinute * kMinute));
        outcome.doubts_clock = true;
      }
      return false;
    }
    const auto keeps_it = [&](const auto& hold) {
      return hold.second.covers(closing.number, now - time - age, order.is_out_of_room);
    };
    if (std::ranges::any_of(order.holds, keeps_it)) {
      outcome.waiting = fmt::format("period {} has not been sent off the host yet", closing.period);
      return false;
    }
    due_before = std::exchange(due, closing);
    outcome.next_due.reset();
    return true;
  });

  // A damaged seal must not say where the prune ends.
  for (const ClosingRow& end : {due, due_before}) {
    if (end.number == last_pruned_.number || closings.is_authentic(end, key_, registry_)) return end;
  }
  outcome.waiting =
      fmt::format("seal {} is damaged, and no later one is due yet; run 'ratchetlog verify'", due.number);
  return last_pruned_;
}

void Pruner::accept(ClosingSeals& closings, const Digest& hash) {
  const auto accepted = closings.with_hash(hash);
  if (!accepted) throw Error("no closing seal has the hash {}", to_hex(hash));
  if (!closings.time_to_vouch_for(accepted->number)) {
    throw Error(
        "seal {} is a discontinuity or has an impossible date, so it cannot say how old the periods before "
        "it are; accept a later closing seal",
        accepted->number);
  }
  accepted_ = accepted->number;
}

// A hold is placed on the sealer's thread too, so none can slip between this look and the step.
bool Pruner::remove_announced() {
  bool is_held = false;
  for (bool has_more = true; has_more;) {
    with_sealer_([&](Pacer& pacer) {
      is_held = std::filesystem::exists(legal_hold_file(folder_));
      pacer.do_what_is_due();  // Seals the announcement, or throws.
      has_more = !is_held && pacer.space().prune_some({last_pruned_.number, last_pruned_.end_seq});
    });
  }
  return !is_held;
}

// What damage has hidden from the steps above: seals without records, and records without seals.
void Pruner::remove_leftovers(bool with_records) {
  constexpr std::int64_t kSealsAtOnce = 4096;
  const auto unless_held = [&](const std::function<void(StoreWriter&)>& remove) {
    with_sealer_([&](Pacer& pacer) {
      if (!std::filesystem::exists(legal_hold_file(folder_)))
        pacer.write([&] { remove(pacer.sealer().store()); });
    });
  };
  if (with_records)
    unless_held([&](StoreWriter& store) { remove_records_below(store, last_pruned_.end_seq); });
  while (cleared_to_ < last_pruned_.number) {
    const RowSpan numbers{cleared_to_ + 1, std::min(cleared_to_ + kSealsAtOnce, last_pruned_.number)};
    unless_held([&](StoreWriter& store) { remove_ordinary_seals(store, numbers); });
    cleared_to_ = numbers.last;
  }
}

void Pruner::find_last_pruned(ClosingSeals& closings, std::int64_t pruned_before) {
  if (last_pruned_.number < 0) {
    last_pruned_ = start_of_store(closings);
    cleared_to_ = last_pruned_.number;
  }
  ClosingRow found = last_pruned_;
  closings.scan(last_pruned_.number + 1, [&](const ClosingRow& closing) {
    if (closing.period >= pruned_before) return !closings.is_authentic(closing, key_, registry_);
    found = closing;
    // Nothing that was pruned is from the future, whatever it says.
    if (closing.sealed_at <= host_.wall() && closing.number >= accepted_)
      dating_of_pruned_.add(closing.sealed_at);
    return true;
  });
  // If it is damaged, nothing more is removed on its word.
  if (found.number != last_pruned_.number && !closings.is_authentic(found, key_, registry_)) {
    closings.reader()(
        [&](LogQueries& store) { found.end_seq = std::min(found.end_seq, store.first_seq().value_or(0)); });
  }
  last_pruned_ = found;
}

PruneOutcome Pruner::run(const PruneOrder& order) {
  std::int64_t pruned_before = 0;
  with_sealer_([&](Pacer& pacer) {
    pruned_before = pacer.sealer().head().pruned_before.value_or(0);
    key_ = pacer.sealer().signer().public_key();
  });
  ClosingSeals closings(folder_);
  find_last_pruned(closings, pruned_before);
  if (!remove_announced()) return {.waiting = kHeld};
  if (order.accepted) accept(closings, *order.accepted);

  const Micros now = host_.wall();
  steps_.catch_up(closings, last_pruned_, now, keep_going_);
  if (order.by_hand) steps_.vouch();
  if (auto doubt = doubt_about_clock(closings, now, order.by_hand))
    return {.waiting = std::move(*doubt), .doubts_clock = true};
  PruneOutcome outcome;
  const ClosingRow due = last_due(closings, order, now, key_.policy.min_retention, outcome);
  if (due.end_seq <= last_pruned_.end_seq) return outcome;

  outcome.done =
      fmt::format("pruned records {} to {}, of the periods up to {}, which closed at {}",
                  last_pruned_.end_seq, due.end_seq - 1, due.period, format_instant(due.sealed_at));
  std::optional<Archive> archive;
  if (order.config.archive) {
    archive = write_archive({folder_, key_, *order.config.archive, last_pruned_, due, order.keeps_damage,
                             order.config.archive_layout},
                            closings, registry_, keep_going_);
    outcome.done += fmt::format("; they are archived in {}", archive->file.string());
    if (!archive->damage.empty()) outcome.done += fmt::format(", with their damage ({})", archive->damage);
  }
  const bool is_damaged = archive && !archive->damage.empty();
  with_sealer_([&](Pacer& pacer) {
    if (std::filesystem::exists(legal_hold_file(folder_))) return outcome.done.clear();
    // First, so that no crash can leave a prune whose archive is not on record.
    if (archive) {
      pacer.sealer().announce_archive(archive->contents);
      while (pacer.sealer().head().unsealed_archive) pacer.close_period();
    }
    pacer.sealer().announce_prune(due.period + 1);
    pacer.sealer().note(
        {std::string(kPrunedEvent), outcome.done, is_damaged ? Event::Level::kWarning : Event::Level::kInfo});
  });
  if (!outcome.done.empty()) find_last_pruned(closings, due.period + 1);
  if (!remove_announced()) {
    outcome.waiting = kHeld;
  } else if (!outcome.done.empty()) {
    remove_leftovers(is_damaged || !archive);
  }
  return outcome;
}

}  // namespace ratchetlog
