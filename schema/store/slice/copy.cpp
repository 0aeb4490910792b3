#include "schema/store/slice/copy.hpp"

#include <fcntl.h>

#include <set>

#include "schema/base/file_io.hpp"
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

struct SliceOutput {
  std::function<void(const KeyRow&)> add_key;
  std::function<bool(const SealedBatch&, Bytes attestations)> add_batch;
};

class SliceCopier {
 public:
  SliceCopier(std::span<const StoreReader> sources, const Slicing& slicing, SliceOutput out)
      : sources_(sources), slicing_(slicing), out_(std::move(out)) {
    for (std::size_t source = 0; source < sources.size(); ++source)
      ahead_.emplace(slicing.seals.first, source);
  }

  void run() {
    while (!ahead_.empty() && ahead_.begin()->first <= slicing_.seals.last) {
      std::vector<Copy> copies = read_copies(ahead_.begin()->first);
      if (copies.empty()) continue;
      write_best(copies);
      if (slicing_.is_enough && slicing_.is_enough()) return;
    }
    if (!last_ || last_->number != slicing_.seals.last)
      throw DamagedSlice("seal {} is gone", slicing_.seals.last);
  }

 private:
  std::vector<Copy> read_copies(std::int64_t number) {
    std::vector<Copy> copies;
    while (!ahead_.empty() && ahead_.begin()->first == number) {
      const std::size_t source = ahead_.extract(ahead_.begin()).value().second;
      std::optional<Copy> copy;
      std::optional<std::int64_t> next;
      sources_[source]([&](LogQueries& store) {
        std::optional<SealRow> row = store.oldest_seal(number);
        const bool is_here = row && row->seal.number == number;
        next = is_here ? number + 1 : row ? std::optional(row->seal.number) : std::nullopt;
        auto batch = is_here && row->sound ? store.batch(std::move(*row)) : std::nullopt;
        copy.reset();
        if (batch) copy = {source, std::move(*batch), store.attestations(number)};
      });
      if (next) ahead_.emplace(*next, source);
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
    copy_keys(sources_[best.source], seal);
    Buffer attestations = std::ranges::max_element(copies, {}, [](const Copy& copy) {
                            return copy.attestations.size();
                          })->attestations;
    if (!seal.closes() && !std::exchange(has_batch_, true))
      keep_frontier_before(sources_[best.source], seal, attestations);
    if (!out_.add_batch(best.batch, attestations))
      throw DamagedSlice("seal {} does not fit its {} records from {} on", seal.number, seal.count,
                         seal.first_seq);
    last_ = seal;
    if (slicing_.on_copied) slicing_.on_copied(seal);
  }

  static void keep_frontier_before(const StoreReader& source, const Seal& seal, Buffer& attestations) {
    std::optional<merkle::Range> frontier;
    source([&](LogQueries& store) { frontier = frontier_at(store, seal.first_seq); });
    if (frontier && seal.first_seq > 0) attestations = to_buffer(frontier->nodes());
  }

  void copy_keys(const StoreReader& source, const Seal& seal) {
    if (last_ && last_->period == seal.period && !seal.extensions.successor) return;
    std::vector<KeyRow> keys;
    source([&](LogQueries& store) {
      keys = last_ ? std::vector<KeyRow>() : lineage_of(store, seal.period);
      for (const std::int64_t period :
           {seal.period, seal.extensions.successor ? seal.next_period() : seal.period}) {
        std::optional<KeyRow> key = store.key_row_for(period);
        if (!key) throw DamagedSlice("the key of period {} is gone", period);
        keys.push_back(std::move(*key));
      }
    });
    std::ranges::for_each(keys, out_.add_key);
  }

  std::span<const StoreReader> sources_;
  const Slicing& slicing_;
  SliceOutput out_;
  std::set<std::pair<std::int64_t, std::size_t>> ahead_;  // The least number that each source may still hold.
  std::optional<Seal> last_;
  bool has_batch_ = false;
};

}  // namespace

void copy_slice(std::span<const StoreReader> sources, const Slicing& slicing,
                const std::filesystem::path& out) {
  if (slicing.layout == Layout::kSegment) {
    const Descriptor file(open(out.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file) fail_on(out);
    return copy_slice_as_segment(sources, slicing, [&](Bytes bytes) { write_all(file, bytes, out); });
  }
  StoreWriter::create(out, nullptr, slicing.layout);
  StoreWriter store(out, nullptr, Journal::kAsItIs);
  store.database().execute("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF");
  const auto add_key = [&](const KeyRow& key) { store.add_key(key.file, key.handover); };
  const auto add_batch = [&](const SealedBatch& batch, Bytes attestations) {
    if (!append_batch(store, batch)) return false;
    if (!attestations.empty()) store.set_attestations(batch.row.seal.number, attestations);
    return true;
  };
  store.transact([&] { SliceCopier(sources, slicing, {add_key, add_batch}).run(); });
}

void copy_slice_as_segment(std::span<const StoreReader> sources, const Slicing& slicing,
                           const SegmentWriter::Sink& out) {
  SegmentWriter writer(out);
  const auto add_key = [&](const KeyRow& key) { writer.add_key(key); };
  std::int64_t end_seq = 0;
  const auto add_batch = [&](const SealedBatch& batch, Bytes attestations) {
    const Seal& seal = batch.row.seal;
    if (seal.first_seq < std::exchange(end_seq, seal.end_seq()))
      throw DamagedSlice("seal {} uses record numbers a second time", seal.number);
    return writer.add_batch(batch, attestations);
  };
  SliceCopier(sources, slicing, {add_key, add_batch}).run();
  writer.finish();
}

}  // namespace ratchetlog
