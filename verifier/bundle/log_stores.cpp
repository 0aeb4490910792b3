#include "verifier/bundle/log_stores.hpp"

#include "schema/log/merkle/subtrees.hpp"
#include "schema/source/stored_tree.hpp"

namespace ratchetlog {
namespace {

// The last seal whose period is at most that. It gallops and then halves, as a period may have thousands.
std::optional<SealRow> last_seal_of_period(LogQueries& store, std::int64_t period, std::int64_t from) {
  std::optional<SealRow> last;
  bool has_overshot = false;
  for (std::int64_t step = 1; step > 0 && step < kMaxOrdinal; step = has_overshot ? step / 2 : step * 2) {
    std::optional<SealRow> row = store.oldest_seal(from + step);
    if (!row || !row->sound || row->seal.period > period) {
      has_overshot = true;
      continue;
    }
    from = row->seal.number;
    last = std::move(row);
    if (last->seal.period == period && last->seal.closes()) break;
  }
  return last;
}

}  // namespace

LogStores::LogStores(const Request& request) {
  for (const std::filesystem::path& path : request.stores) {
    auto source = request.open(path, &limit_);
    if (!source->schema().tables_readable) continue;
    const auto [first, last] =
        source->read([](LogQueries& store) { return std::pair(store.oldest_seal(), store.newest_seal()); });
    // Where an end is damaged, the store may hold anything.
    Store& store = stores_.emplace_back(Store{.source = std::move(source)});
    if (!first || !last || !first->sound || !last->sound) continue;
    store.periods = {first->seal.period, last->seal.period};
    store.seqs = {first->seal.first_seq, last->seal.end_seq() - 1};
  }
}

bool LogStores::find_batch(std::int64_t seq, const std::function<bool(const WholeBatch&)>& take) {
  return std::ranges::any_of(stores_, [&](const Store& each) {
    if (!each.seqs.contains(seq)) return false;
    const auto whole = each.source->read([&](LogQueries& store) -> std::optional<WholeBatch> {
      const auto row = store.seal_holding(seq);
      auto batch = row ? store.batch(*row) : std::nullopt;
      auto leaves = batch ? batch->signed_leaves() : std::nullopt;
      if (!row || !batch || !leaves) return std::nullopt;
      return WholeBatch{std::move(*batch), std::move(*leaves), lineage_of(store, row->seal.period)};
    });
    return whole && !whole->lineage.empty() && take(*whole);
  });
}

std::optional<LogStores::Closing> LogStores::closing_of(std::int64_t period, std::int64_t from) {
  std::optional<Closing> best;
  for (const Store& each : stores_) {
    if (!each.periods.contains(period)) continue;
    each.source->run([&](LogQueries& store) {
      auto row = last_seal_of_period(store, period, from);
      if (!row || row->seal.period != period || !row->seal.closes()) return;
      // A copy that was made before the last attestation came has fewer.
      Buffer attestations = store.attestations(row->seal.number);
      if (best && best->attestations.size() >= attestations.size()) return;
      auto lineage = attestations.empty() ? std::vector<KeyRow>() : lineage_of(store, period);
      best = {std::move(*row), std::move(attestations), std::move(lineage)};
    });
  }
  return best;
}

std::optional<Digest> LogStores::node_of(std::int64_t begin, std::int64_t end) {
  for (const Store& each : stores_) {
    if (!each.seqs.contains(end - 1)) continue;
    const auto node = each.source->read([&](LogQueries& store) { return subtree_root(store, begin, end); });
    if (node) return node;
  }
  return std::nullopt;
}

std::optional<Buffer> LogStores::nodes_of(std::int64_t begin, std::int64_t end) {
  if (begin == end) return Buffer();
  // The records before a batch may be pruned, but their frontier is kept.
  for (const Store& each : stores_) {
    if (begin != 0 || !(each.seqs.contains(end) || each.seqs.contains(end - 1))) continue;
    const auto frontier = each.source->read([&](LogQueries& store) {
      const auto next = store.seal_holding(end);
      auto kept =
          next && next->seal.first_seq == end ? frontier_before_batch(store, next->seal) : std::nullopt;
      return kept ? kept : frontier_at(store, end);
    });
    if (frontier) return to_buffer(frontier->nodes());
  }
  std::vector<Digest> nodes;
  while (begin < end) {
    const auto size = static_cast<std::int64_t>(
        merkle::first_subtree_size(static_cast<std::uint64_t>(begin), static_cast<std::uint64_t>(end)));
    const auto node = node_of(begin, begin + size);
    if (!node) return std::nullopt;
    nodes.push_back(*node);
    begin += size;
  }
  return to_buffer(merkle::concatenated(nodes));
}

}  // namespace ratchetlog
