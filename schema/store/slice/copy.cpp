#include "schema/store/slice/copy.hpp"

#include "schema/log/chain/handover.hpp"
#include "schema/source/stored_tree.hpp"
#include "schema/store/slice/slice_writer.hpp"

namespace ratchetlog {
namespace {

struct Copy {
  std::size_t source;
  SealedBatch batch;
  Buffer attestations;
};

class SliceCopier {
 public:
  SliceCopier(std::span<const StoreReader> sources, const Slicing& slicing, StoreWriter& out)
      : sources_(sources), slicing_(slicing), out_(out), ahead_(sources.size(), slicing.seals.first) {}

  void run() {
    for (std::int64_t number = slicing_.seals.first; number <= slicing_.seals.last;) {
      std::vector<Copy> copies = read_copies(number);
      if (!copies.empty()) write_best(copies);
      number = std::ranges::min(ahead_);
    }
    if (!last_ || last_->number != slicing_.seals.last)
      throw DamagedSlice("seal {} is gone", slicing_.seals.last);
  }

 private:
  std::vector<Copy> read_copies(std::int64_t number) {
    std::vector<Copy> copies;
    for (std::size_t source = 0; source < sources_.size(); ++source) {
      if (ahead_[source] > number) continue;
      std::optional<Copy> copy;
      sources_[source]([&](StoreQueries& store) {
        std::optional<SealRow> row = store.oldest_seal(number);
        const bool is_here = row && row->seal.number == number;
        ahead_[source] = is_here ? number + 1 : row ? row->seal.number : RowSpan().last;
        auto batch = is_here && row->sound ? store.batch(std::move(*row)) : std::nullopt;
        copy.reset();
        if (batch) copy = {source, std::move(*batch), store.attestations(number)};
      });
      if (copy) copies.push_back(std::move(*copy));
    }
    return copies;
  }

  // What was redacted in any store stays so.
  void write_best(std::vector<Copy>& copies) {
    std::ranges::stable_sort(copies, std::greater(),
                             [](const Copy& copy) { return copy.batch.redactions.size(); });
    const Copy& best = copies.front();
    const Seal& seal = best.batch.row.seal;
    for (const Copy& other : copies) {
      if (!std::ranges::includes(best.batch.redactions, other.batch.redactions, {}, &Redaction::seq,
                                 &Redaction::seq)) {
        throw Error(
            "the stores have different redactions from record {} on; apply the orders to one of them first",
            seal.first_seq);
      }
      if (other.batch.row.seal.encode() != seal.encode())
        throw DamagedSlice("the stores disagree on seal {}", seal.number);
    }
    const std::int64_t expected = last_ ? last_->number + 1 : slicing_.seals.first;
    if (seal.number > std::max(expected, slicing_.unbroken_from) && !seal.extensions.discontinuity) {
      throw DamagedSlice("seals {} to {} are damaged, or in none of the stores", expected, seal.number - 1);
    }
    if (!append_batch(out_, best.batch)) {
      throw DamagedSlice("seal {} does not fit its {} records from {} on", seal.number, seal.count,
                         seal.first_seq);
    }
    copy_keys(sources_[best.source], seal);
    const Buffer& attestations = std::ranges::max_element(copies, {}, [](const Copy& copy) {
                                   return copy.attestations.size();
                                 })->attestations;
    if (!attestations.empty()) out_.set_attestations(seal.number, attestations);
    if (!seal.closes() && !std::exchange(has_batch_, true)) keep_frontier_before(sources_[best.source], seal);
    last_ = seal;
    if (slicing_.on_copied) slicing_.on_copied(seal);
  }

  void keep_frontier_before(const StoreReader& source, const Seal& seal) {
    std::optional<merkle::Range> frontier;
    source([&](StoreQueries& store) { frontier = frontier_at(store, seal.first_seq); });
    if (frontier && seal.first_seq > 0) out_.set_attestations(seal.number, frontier->nodes());
  }

  void copy_keys(const StoreReader& source, const Seal& seal) {
    if (last_ && last_->period == seal.period && !seal.extensions.successor) return;
    std::vector<KeyRow> keys;
    source([&](StoreQueries& store) {
      keys = last_ ? std::vector<KeyRow>() : lineage_of(store, seal.period);
      for (const std::int64_t period :
           {seal.period, seal.extensions.successor ? seal.next_period() : seal.period}) {
        std::optional<KeyRow> key = store.key_row_for(period);
        if (!key) throw DamagedSlice("the key of period {} is gone", period);
        keys.push_back(std::move(*key));
      }
    });
    append_keys(out_, keys);
  }

  std::span<const StoreReader> sources_;
  const Slicing& slicing_;
  StoreWriter& out_;
  std::vector<std::int64_t> ahead_;  // For each source, the least number that it may still hold.
  std::optional<Seal> last_;
  bool has_batch_ = false;
};

}  // namespace

void copy_slice(std::span<const StoreReader> sources, const Slicing& slicing,
                const std::filesystem::path& out) {
  StoreWriter::create(out, nullptr, slicing.layout);
  StoreWriter store(out, nullptr, Journal::kAsItIs);
  store.database().execute("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF");
  store.transact([&] { SliceCopier(sources, slicing, store).run(); });
}

}  // namespace ratchetlog
