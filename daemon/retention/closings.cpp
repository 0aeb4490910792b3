#include "daemon/retention/closings.hpp"

#include "schema/log/chain/log_key.hpp"
#include "schema/log/format/events.hpp"
#include "schema/store/slice/verbatim.hpp"
#include "verifier/rules/trust/dating.hpp"

namespace ratchetlog {

void Closings::scan_rows(std::int64_t from, std::string_view columns,
                         const std::function<bool(Row&)>& visit) {
  Statement select(
      store_.database,
      fmt::format("SELECT number, {} FROM seals WHERE number >= ? ORDER BY number LIMIT 4096", columns));
  for (std::int64_t reached = from - 1; std::exchange(reached, from) < from;) {
    for (select.bind(from); select.step();) {
      from = Row(select).integer(from, kMaxOrdinal) + 1;
      if (Row row(select); !visit(row) || from > kMaxOrdinal) return;
    }
  }
}

void Closings::scan(std::int64_t from, const std::function<bool(const ClosingRow&)>& visit) {
  scan_rows(from, "period, sealed_at, coalesce(deadline, sealed_at), first_seq, deadline IS NULL, kind",
            [&](Row& row) {
              const ClosingRow closing{
                  row.integer(), row.integer(),     row.integer(0, kMaxOrdinal), row.integer(0, kMaxOrdinal),
                  row.integer(), row.integer() != 0};
              return row.text() != name_of(SealKind::kClosing) || visit(closing);
            });
}

std::optional<ClosingRow> Closings::with_hash(const Digest& hash) {
  std::optional<std::int64_t> number;
  scan_rows(0, "previous", [&](Row& row) {
    const std::int64_t successor = row.integer();
    if (row.digest() == hash) number = successor - 1;
    return !number;
  });
  std::optional<ClosingRow> found;
  if (!number) return found;
  scan(*number, [&](const ClosingRow& closing) {
    if (closing.number == number) found = closing;
    return false;
  });
  return found;
}

bool Closings::is_authentic(const ClosingRow& closing, const sign::Registry& registry) {
  std::optional<SealRow> row = store_.queries.seal(closing.number);
  const auto key = row && row->sound ? store_.queries.key_for(row->seal.period) : std::nullopt;
  return key && LogKey(*key, registry).authenticate(row->seal, row->signature);
}

std::optional<Micros> Closings::time_to_vouch_for(std::int64_t number) {
  const std::optional<SealRow> row = store_.queries.seal(number);
  if (!row || !row->seal.closes() ||
      !can_vouch_for_time(row->seal.sealed_at, row->seal.extensions.discontinuity.has_value()))
    return std::nullopt;
  return row->seal.sealed_at;
}

bool Closings::tell_of_step_forward(std::int64_t after, std::int64_t before) {
  // The event is sealed just before the closing that the step brings about.
  constexpr std::int64_t kSealsSearched = 4;
  for (std::int64_t number = std::max(after + 1, before - kSealsSearched); number < before; ++number) {
    std::optional<SealRow> row = store_.queries.seal(number);
    const bool has_events = row && row->sound && row->seal.kind == SealKind::kEvents;
    const auto batch = has_events ? store_.queries.batch(*std::move(row)) : std::nullopt;
    const auto is_step_forward = [](const RecordRow& each) {
      return each.sound && event_kind_of(each.record) == kClockSteppedEvent &&
             each.record.text(each.record.message).find("forward") != std::string_view::npos;
    };
    if (batch && std::ranges::any_of(batch->records, is_step_forward)) return true;
  }
  return false;
}

std::int64_t Closings::records_below(std::int64_t end_seq) {
  return count_records_below(store_.database, store_.queries.layout(), end_seq);
}

StoreReader Closings::reader() {
  return [this](const std::function<void(StoreQueries&)>& query) {
    const Transaction transaction(store_.database, "BEGIN");
    query(store_.queries);
  };
}

}  // namespace ratchetlog
