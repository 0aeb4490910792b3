// The few entries that the page quotes: where trust ends, around the break-in, and around the first damage.
#pragma once

#include <map>

#include "verifier/rules/report.hpp"

namespace ratchetlog {

// The start of `text`, with no character cut in two.
std::string_view first_bytes(std::string_view text, std::size_t most);

struct Quote {
  static constexpr std::size_t kMaxMessage = 400;
  static constexpr std::size_t kMaxName = 64;

  std::int64_t place = 0;  // How many entries came before it.
  std::int64_t seq = 0;
  Trust trust = Trust::kTrusted;
  Micros received_at = 0;
  bool is_own_event = false;
  bool is_imported = false;
  bool is_redacted = false;
  bool is_first_after_break_in = false;
  std::optional<RowSpan> absent_before;  // Pruned, missing or in another store.
  std::string host;
  std::string app;
  std::string procid;
  std::string message;
  std::size_t bytes_left_out = 0;

  // Sets all that does not depend on the entries before it.
  void copy_from(const Entry& entry);
};

class Excerpt {
 public:
  void add(const Seal& seal);

  // Returns whether the entry is damaged, or follows a hole.
  bool add(const Entry& entry);

  // In the order of the log. Nothing for an intact log, so that its report gives away no message.
  std::vector<Quote> quotes(const Report& report) const;

  std::int64_t entries() const { return entries_; }

  // Requires an entry.
  const Quote& newest() const { return recent_.at(static_cast<std::size_t>((entries_ - 1) % kRecent)); }

 private:
  enum Cause { kDoubt, kBreakIn, kDamage, kCauses };
  static constexpr std::array<std::int64_t, kCauses> kEntriesEachSide{4, 12, 4};
  static constexpr std::int64_t kRecent = 13;

  struct Scene {
    Cause cause;
    std::int64_t place;
    // These are damage only if a finding says so, which is known at the end.
    std::optional<RowSpan> hole;
    std::optional<std::int64_t> seal;

    bool is_borne_out(const Report& report) const;
  };

  void open(const Scene& scene);
  void copy_recent(std::int64_t count, std::map<std::int64_t, Quote>& into) const;

  std::array<Quote, kRecent> recent_;
  std::map<std::int64_t, Quote> kept_;
  std::vector<Scene> scenes_;
  std::int64_t entries_ = 0;
  std::int64_t keep_until_ = 0;
  std::int64_t last_seq_ = -1;
  bool last_was_damaged_ = false;
  Trust last_sound_trust_ = Trust::kTrusted;
};

}  // namespace ratchetlog
