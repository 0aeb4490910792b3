// When each seal reached a mirror, by the mirror's clock. docs/specification/arrivals.md gives the bytes.
//
// Nothing signs these files: they are worth what the machine that holds them is worth. Each time is bound to
// its seal's hash, so it says nothing of another seal with that number, and a damaged one is not found.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "schema/base/bytes.hpp"
#include "schema/base/micros.hpp"

namespace ratchetlog {

struct SealArrival {
  std::int64_t number = 0;
  Digest hash{};
  Micros time = 0;
};

// The mirror's clock jumped forward, so the times from `first` to `last` may be too early by that much.
struct ForwardStep {
  Micros first = 0;
  Micros last = 0;
  Micros by = 0;
};

// Here and below, `out` is the mirror's folder, and all calls throw Error.
std::filesystem::path arrivals_folder_in(const std::filesystem::path& out);
std::filesystem::path forward_steps_file_in(const std::filesystem::path& out);

// Both are durable when they return. A log must have one writer at a time.
void record_arrivals(const std::filesystem::path& out, const Digest& log,
                     std::span<const SealArrival> arrivals);
void record_forward_step(const std::filesystem::path& out, const ForwardStep& step);

// It may keep some.
void remove_arrivals_before(const std::filesystem::path& out, const Digest& log, std::int64_t number);

// Reads one file's worth at a time, so ask for seals in order. It does not see what is added to that file.
class ArrivalTimes {
 public:
  explicit ArrivalTimes(std::filesystem::path out);

  // The latest that this very seal can have first arrived. Nothing if that is not known. Times before
  // `least` are passed over.
  std::optional<Micros> time_of(const Digest& log, std::int64_t number, const Digest& hash, Micros least = 0);

 private:
  struct Stored {
    std::int64_t number;
    Micros time;
    std::array<std::uint8_t, 16> tag;
  };

  void load(const Digest& log, std::int64_t first);

  std::filesystem::path out_;
  std::vector<ForwardStep> steps_;
  std::optional<std::pair<Digest, std::int64_t>> loaded_;
  std::vector<Stored> stored_;  // By number.
};

}  // namespace ratchetlog
