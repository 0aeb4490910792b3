// Which of a log's records its stores still hold.
#pragma once

#include <optional>
#include <vector>

#include "verifier/rules/report.hpp"
#include "verifier/rules/request.hpp"

namespace ratchetlog {

// The record numbers that the stores say they span. It is cheap to read and proves nothing: it only shows
// when an earlier check of the old records no longer applies.
struct StoreSpans {
  std::int64_t first_seq = 0;
  std::vector<RowSpan> gaps;  // Between stores, in order.

  // Whether the two are the same, apart from records that are gone from the front.
  bool follows(const StoreSpans& earlier) const;
};

// Nothing if a store cannot be read, or none holds a record.
std::optional<StoreSpans> spans_of_stores(const Request& request);

struct AbsentRecords {
  RowSpan records;
  RowSpan times;
};

// The first record of a batch, and when the batch's earliest was received.
struct DatedRecord {
  std::int64_t seq = 0;
  Micros received_at = 0;
};

// As checks have shown it.
struct RetainedRecords {
  std::int64_t first_seq = 0;
  Micros oldest_at = 0;
  std::vector<AbsentRecords> holes;  // Pruned, after first_seq; in order.
  bool lacks_beginning = false;      // No prune accounts for what precedes first_seq.
  Micros min_retention = 0;          // What the newest key pins.
  std::vector<DatedRecord> samples;  // One a day, in order. They date records after those are gone.

  // `seal` covers the oldest records that are held.
  void begin_at(const Seal& seal);

  // Requires a seal that covers records.
  void sample(const Seal& seal, Micros now);

  // Whether a record before `seq` is known to have been received after `time`.
  bool has_record_before(std::int64_t seq, Micros time) const;

  // Takes what a check has found, whether of all records or of the new ones.
  void add(const Report& report);

  std::int64_t count(std::int64_t end_seq) const;
  bool may_lack_records_since(Micros time) const;
};

}  // namespace ratchetlog
