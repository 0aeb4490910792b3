#include "daemon/mirror/keep/arrival_clock.hpp"

#include <sstream>

#include "daemon/files/note_file.hpp"
#include "schema/base/duration.hpp"
#include "schema/base/error.hpp"
#include "schema/store/mirror/folder.hpp"
#include "verifier/rules/trust/dating.hpp"

namespace ratchetlog::mirror {
namespace {

constexpr Micros kSmallestClockStep = kSecond;
constexpr Micros kBetweenClockNotes = kSecond;
constexpr Micros kTimeToBelieveJump = kDay;

// While it leads, latest() loses one part in this many, as a poor clock may. Small steps then cannot add up.
constexpr Micros kLeadDecay = 10'000;

std::string in_whole_seconds(Micros time) { return format_duration(time - time % kSecond); }

}  // namespace

ArrivalClock::ArrivalClock(std::filesystem::path out, const Clock& clock, Warn warn)
    : out_(std::move(out)),
      clock_(clock),
      warn_(std::move(warn)),
      latest_{clock.since_boot(), clock.wall()},
      earliest_(latest_),
      first_since_boot_(latest_.time) {
  const std::vector<std::string> boot = read_note("/proc/sys/kernel/random/boot_id");
  boot_ = boot.empty() ? "unknown" : boot.front();
  load();
}

std::filesystem::path ArrivalClock::note_file() const { return mirror_notes_in(out_) / "clock"; }

void ArrivalClock::load() {
  const std::vector<std::string> lines = read_note(note_file());
  std::istringstream words(lines.empty() ? std::string() : lines.front());
  std::string boot;
  std::array<Micros, 5> numbers{};
  words >> boot;
  for (Micros& number : numbers) {
    if (!(words >> number) || number < 0 || number > Micros{1} << 60) return;
  }
  const auto [since_boot, latest, earliest, first_since_boot, doubted_for] = numbers;
  doubted_for_ = doubted_for;
  earliest_.time = earliest;
  if (boot == boot_ && boot != "unknown" && since_boot <= latest_.since_boot) {
    latest_ = {since_boot, latest};
    earliest_.since_boot = since_boot;
    first_since_boot_ = first_since_boot;
  } else {
    first_since_boot_ = latest_.time = std::max(latest_.time, latest + kBetweenClockNotes);
  }
}

Micros ArrivalClock::latest() {
  const Reading now{clock_.since_boot(), clock_.wall()};
  const Micros elapsed = now.since_boot - latest_.since_boot;
  const Micros expected = latest_.time + elapsed;
  const Micros lead = std::max<Micros>(expected - elapsed / kLeadDecay - now.time, 0);
  if (lead > std::exchange(lead_, lead) + kSmallestClockStep) {
    warn_(
        fmt::format("warning: the clock has gone back by {}, and arrivals are dated that much ahead of it. "
                    "If it is right "
                    "now, stop the mirror and remove {}",
                    in_whole_seconds(lead), note_file().string()));
  }
  if (lead > 0) return now.time + lead;

  if (now.time > expected + kSmallestClockStep) {
    unsaved_steps_.push_back({first_since_boot_, expected, now.time - expected});
    warn_(
        fmt::format("warning: the clock has jumped ahead by {}, so earlier arrivals now count as that much "
                    "later. If it was "
                    "right before, remove the last line of {}",
                    in_whole_seconds(now.time - expected), forward_steps_file_in(out_).string()));
  }
  latest_ = now;
  return now.time;
}

Micros ArrivalClock::earliest() {
  const Reading now{clock_.since_boot(), clock_.wall()};
  const Micros elapsed = now.since_boot - earliest_.since_boot;
  const Micros expected = earliest_.time + elapsed;
  const bool is_far_ahead = now.time > expected + kClockTolerance;
  // The time before the jump was seen does not count.
  doubted_for_ = !is_far_ahead ? 0 : doubted_for_ == 0 ? 1 : doubted_for_ + elapsed;
  if (doubted_for_ > kTimeToBelieveJump) doubted_for_ = 0;
  earliest_ = {now.since_boot, doubted_for_ > 0 ? expected : now.time};
  return earliest_.time;
}

void ArrivalClock::save() {
  const Micros latest_time = latest();
  const Micros earliest_time = earliest();
  const Micros since_boot = earliest_.since_boot;
  if (unsaved_steps_.empty() && saved_at_ > since_boot - kBetweenClockNotes) return;
  try {
    for (; !unsaved_steps_.empty(); unsaved_steps_.pop_back())
      record_forward_step(out_, unsaved_steps_.back());
    write_note(note_file(), fmt::format("{} {} {} {} {} {}\n", boot_, since_boot, latest_time, earliest_time,
                                        first_since_boot_, doubted_for_));
    saved_at_ = since_boot;
  } catch (const Error&) {
    // The disk is full or failing, for which the stores raise the alarm.
    saved_at_.reset();
  }
}

}  // namespace ratchetlog::mirror
