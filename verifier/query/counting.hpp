// Counts of entries, by what they have in common.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "schema/filter/pattern.hpp"
#include "verifier/query/selection.hpp"

namespace ratchetlog {

// One thing to count by.
struct CountKey {
  enum class Kind {
    kHost,
    kApp,
    kSender,
    kPeer,
    kTransport,
    kFacility,
    kSeverity,
    kProcid,
    kMsgid,
    kMessage,
    kTrust,
    kPeriod,
    kLog,
    kTime,   // The start of the bucket that it falls into.
    kGroup,  // What a named group of the filter's pattern matched.
    kField
  };

  // Reads a member of an entry such as "host"; "hour", "day" or a duration; a named group of the selection's
  // pattern; or else a field, which "field:NAME" always means. Throws Error.
  static CountKey parse(const std::string& text, const Selection& selection);

  // Empty if the entry has none.
  std::string value_of(const FoundEntry& entry) const;

  bool is_number() const {
    return kind == Kind::kFacility || kind == Kind::kSeverity || kind == Kind::kPeriod;
  }

  std::string name;
  Kind kind = Kind::kField;
  TimeKind time = TimeKind::kReceived;
  Micros bucket = 0;
  std::optional<Pattern> pattern;
  std::size_t group = 0;
};

// By the value of each key, in the keys' order. With no keys, its one row is the total.
using Counts = std::map<std::vector<std::string>, std::int64_t>;

// Buckets are laid end to end from the start of 1970, in UTC; those of whole weeks from a Monday.
Micros start_of_bucket(Micros instant, Micros length);

// Reads "second", "minute", "hour", "day", "week" and durations above zero, such as "10min".
std::optional<Micros> parse_bucket_length(std::string_view text);

// Counts entries as they come.
class EntryCounter {
 public:
  explicit EntryCounter(const std::vector<CountKey>& keys) : keys_(keys) {}

  void add(const FoundEntry& entry);
  void add_to(Counts& counts) const;

 private:
  const std::vector<CountKey>& keys_;
  std::unordered_map<std::string, std::int64_t> counts_;  // By the values, each after its length.
  std::string joined_;
};

}  // namespace ratchetlog
