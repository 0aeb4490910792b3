#include "verifier/index/block_terms.hpp"

namespace ratchetlog::indexing {
namespace {

// Those that only the index knows, with the two that stand for hashed words.
constexpr std::size_t kMostFurtherTerms = 6;

}  // namespace

[[gnu::always_inline]] inline Hashing BlockTerms::count(std::string_view padded_term) {
  const std::uint32_t place = table_.find_or_add(table_.key_of(padded_term), padded_term);
  Count& count = table_.entries().data()[place].value;
  if (count.last_record == 0) count.hashing = hashing_of(padded_term);
  count.records += count.last_record != records_ ? 1 : 0;
  count.last_record = records_;
  return count.hashing;
}

template <typename MakeTerm>
void BlockTerms::count_recent(RecentTerm& recent, std::int64_t value, const MakeTerm& make_term) {
  if (recent.value != value) {
    const std::string text = make_term();
    const PaddedTerm term(text);
    recent = {value, table_.find_or_add(table_.key_of(term.view()), term.view())};
  }
  ++table_.entries()[recent.place].value.records;
}

void BlockTerms::add(const Record& record) {
  const std::span<const std::string_view> terms = reader_.terms_of(record);
  table_.reserve(terms.size() + kMostFurtherTerms);
  ++records_;
  unsigned hashings = 0;
  for (const std::string_view term : terms) hashings |= count(term);
  for (const Hashing each : {kHashedAsHex, kHashedAsLong}) {
    if ((hashings & each) != 0) count(PaddedTerm(prefix_for(each)).view());
  }

  const std::array<char, kTermPadding> priority{kPriorityTermPrefix[0], kPriorityTermPrefix[1],
                                                static_cast<char>(record.priority.value_or(0))};
  count({priority.data(), kPriorityTermPrefix.size() + (record.priority ? 1 : 0)});
  const auto transport = static_cast<char>(record.transport);
  count_recent(transport_, static_cast<std::int64_t>(record.transport),
               [&] { return std::string(kTransportTermPrefix) + transport; });
  count_recent(received_, second_of(record.received_at),
               [&] { return time_term(kReceivedTermPrefix, record.received_at); });
  const Micros event_time = record.event_time.value_or(record.received_at);
  count_recent(event_, second_of(event_time), [&] { return time_term(kEventTermPrefix, event_time); });
}

std::span<const BlockTerms::Counted> BlockTerms::counted() {
  counted_.clear();
  hashed_terms_.clear();
  for (const auto& entry : table_.entries()) {
    if (entry.value.hashing != kNotHashed) hashed_terms_ += stored_form_of(table_.text_of(entry));
  }
  hashed_terms_.append(kTermPadding, '\0');
  std::string_view hashed = hashed_terms_;
  for (const auto& entry : table_.entries()) {
    const bool is_plain = entry.value.hashing == kNotHashed;
    counted_.push_back(
        {is_plain ? table_.text_of(entry) : hashed.substr(0, kSizeOfHashedTerm), entry.value.records});
    if (!is_plain) hashed.remove_prefix(kSizeOfHashedTerm);
  }
  return counted_;
}

void BlockTerms::clear() {
  table_.clear();
  records_ = 0;
  transport_ = received_ = event_ = {};
}

}  // namespace ratchetlog::indexing
