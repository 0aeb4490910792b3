#include "daemon/retention/closings.hpp"

#include "schema/log/chain/log_key.hpp"
#include "schema/log/format/events.hpp"
#include "schema/store/slice/verbatim.hpp"
#include "schema/store/transactions.hpp"
#include "verifier/rules/trust/dating.hpp"

namespace ratchetlog {

void ClosingSeals::scan(std::int64_t from, const std::function<bool(const ClosingRow&)>& visit) {
  scan_closing_seals(store_.database, from, visit);
}

std::optional<ClosingRow> ClosingSeals::with_hash(const Digest& hash) {
  const std::optional<std::int64_t> number = seal_number_with_hash(store_.database, hash);
  std::optional<ClosingRow> found;
  if (!number) return found;
  scan(*number, [&](const ClosingRow& closing) {
    if (closing.number == number) found = closing;
    return false;
  });
  return found;
}

bool ClosingSeals::is_authentic(const ClosingRow& closing, const PublicKeyFile& present,
                                const sign::Registry& registry) {
  std::optional<SealRow> row = store_.queries.seal(closing.number);
  if (!row || !row->sound) return false;
  const auto key =
      row->seal.period >= present.first_period() ? present : store_.queries.key_for(row->seal.period);
  return key && LogKey(*key, registry).authenticate(row->seal, row->signature);
}

std::optional<Micros> ClosingSeals::time_to_vouch_for(std::int64_t number) {
  const std::optional<SealRow> row = store_.queries.seal(number);
  if (!row || !row->seal.closes() ||
      !can_vouch_for_time(row->seal.sealed_at, row->seal.extensions.discontinuity.has_value()))
    return std::nullopt;
  return row->seal.sealed_at;
}

bool ClosingSeals::tell_of_step_forward(std::int64_t after, std::int64_t before) {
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

std::int64_t ClosingSeals::records_below(std::int64_t end_seq) {
  return count_records_below(store_.database, store_.queries.layout(), end_seq);
}

StoreReader ClosingSeals::reader() {
  return [this](const std::function<void(LogQueries&)>& query) {
    const ReadTransaction transaction(store_.database);
    query(store_.queries);
  };
}

}  // namespace ratchetlog
