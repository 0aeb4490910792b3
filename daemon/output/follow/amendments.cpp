#include "daemon/output/follow/amendments.hpp"

#include <sstream>

#include "daemon/files/note_file.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/store/seal_search.hpp"
#include "schema/store/transactions.hpp"

namespace ratchetlog::output {
namespace {

constexpr std::int64_t kAttestedSealsAtOnce = 4 * AmendmentMarks::kWatchedSeals;
constexpr std::size_t kMaxMarksFile = 64 << 20;

}  // namespace

AmendmentMarks::News AmendmentMarks::take_news(ReadOnlyStore& store, std::int64_t end) {
  const ReadTransaction one_state(store.database);
  auto attested = attestation_sizes(store.database, {first_watched_, end - 1}, kAttestedSealsAtOnce);
  News news{.has_more = std::ssize(attested) == kAttestedSealsAtOnce};
  for (const auto& [seal, size] : attested) {
    const auto known = attested_.find(seal);
    if (known == attested_.end() || known->second != size) news.seals.insert(seal);
  }

  const std::optional<SealRow> last = store.queries.newest_seal(end - 1);
  std::set<std::int64_t> redacted = redacted_seqs_before(store.database, last ? last->seal.end_seq() : 0);
  for (const std::int64_t seq : redacted) {
    if (redacted_.contains(seq)) continue;
    if (const auto holder = store.queries.seal_holding(seq)) news.seals.insert(holder->seal.number);
  }

  for (; std::ssize(attested) > kWatchedSeals; attested.erase(attested.begin()))
    first_watched_ = attested.begin()->first + 1;
  attested_ = std::move(attested);
  redacted_ = std::move(redacted);
  return news;
}

void AmendmentMarks::forget_from(std::int64_t seal) {
  first_watched_ = std::min(first_watched_, seal);
  attested_.erase(attested_.lower_bound(seal), attested_.end());
}

void AmendmentMarks::doubt(ReadOnlyStore& store, std::int64_t end) {
  first_watched_ = std::min(first_watched_, start_of_attested_seals(store.database, end, kWatchedSeals));
  attested_.clear();
  redacted_.clear();
}

// Each line is a word and two numbers.
AmendmentMarks AmendmentMarks::load(const std::filesystem::path& file) {
  std::istringstream text;
  try {
    text.str(read_small_file(file, kMaxMarksFile));
  } catch (const Error&) {
    return {};
  }
  AmendmentMarks marks;
  std::string word;
  for (std::int64_t number = 0, size = 0; text >> word >> number >> size;) {
    if (word == "attested") marks.attested_[number] = size;
    if (word == "redacted") marks.redacted_.insert(number);
    if (word != "watched") continue;
    marks.first_watched_ = number;
    return marks;
  }
  return {};
}

void AmendmentMarks::save(const std::filesystem::path& file) const {
  std::string text;
  for (const auto& [seal, size] : attested_) text += fmt::format("attested {} {}\n", seal, size);
  for (const std::int64_t seq : redacted_) text += fmt::format("redacted {} 0\n", seq);
  write_note(file, fmt::format("{}watched {} 0\n", text, first_watched_));
}

}  // namespace ratchetlog::output
