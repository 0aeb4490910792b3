// The mirror's clock, made safe against steps. After a step nobody knows which side of it was right, so there
// are two readings. Arrivals get the latest that it can be, since too early a time would make an intruder's
// seal trusted. Expiry goes by the earliest, since too late a time would remove what is still wanted.
//
// A note in the mirror's folder carries both over a restart.
#pragma once

#include <functional>
#include <string>

#include "schema/base/clock.hpp"
#include "schema/store/mirror/arrival_times.hpp"

namespace ratchetlog::mirror {

class ArrivalClock {
 public:
  using Warn = std::function<void(const std::string&)>;

  ArrivalClock(std::filesystem::path out, const Clock& clock, Warn warn);

  // It never goes back. When the clock does, this runs on ahead of it.
  Micros latest();

  // When the clock jumps ahead, this follows only a day later.
  Micros earliest();

  // How far latest() was last ahead of the clock.
  Micros lead() const { return lead_; }

  // Call it before storing a time from latest(). A failure is tried again at the next call.
  void save();

 private:
  // What a reading was at one time since boot.
  struct Reading {
    Micros since_boot = 0;
    Micros time = 0;
  };

  void load();
  std::filesystem::path note_file() const;

  std::filesystem::path out_;
  const Clock& clock_;
  Warn warn_;
  std::string boot_;
  Reading latest_;
  Reading earliest_;
  Micros first_since_boot_ = 0;  // The first time that latest() gave since the machine started.
  Micros doubted_for_ = 0;       // How long the clock has been far ahead of earliest().
  Micros lead_ = 0;
  std::optional<Micros> saved_at_;
  std::vector<ForwardStep> unsaved_steps_;
};

}  // namespace ratchetlog::mirror
