#include "schema/proof/bundle_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "schema/log/format/leaf.hpp"
#include "schema/proof/key_trail.hpp"

namespace ratchetlog {
namespace {

struct BundleRefusal {
  std::string cause;
};

void require_of_bundle(bool holds, std::string_view cause) {
  if (!holds) throw BundleRefusal{std::string(cause)};
}

// Extends the range up to record `end`, with the nodes that stand for what lies between.
[[nodiscard]] bool bridge(merkle::Range& range, std::int64_t end, Bytes nodes) {
  if (end < 0 || static_cast<std::uint64_t>(end) < range.end()) return false;
  const auto between = merkle::Range::of_nodes(range.end(), static_cast<std::uint64_t>(end), nodes);
  if (between) range.append(*between);
  return between.has_value();
}

// Returns the log's name.
std::string authenticate_seals(const Bundle::Log& log, const std::vector<LogKeyPtr>& keys,
                               const sign::Registry& registry) {
  std::vector<std::pair<const Seal*, Bytes>> seals;
  seals.reserve(log.batches.size() + log.attested.size());
  for (const Bundle::Batch& batch : log.batches) seals.emplace_back(&batch.seal, batch.signature);
  for (const Bundle::Attested& each : log.attested) seals.emplace_back(&each.seal, each.signature);
  std::ranges::stable_sort(seals, {}, [](const auto& each) { return each.first->period; });

  KeyTrail trail(log.batches.front().seal.log, keys, registry);
  auto successor = log.successors.begin();
  std::string name;
  for (const auto& [seal, signature] : seals) {
    for (; successor != log.successors.end() && successor->file.first_period() <= seal->period; ++successor)
      trail.follow(*successor);
    const auto [refusal, key] = trail.authenticate(*seal, signature);
    require_of_bundle(key != nullptr, refusal);
    name = key->file().name;
  }
  require_of_bundle(successor == log.successors.end(), "it has a key that signs nothing in it");
  return name;
}

// Returns the batch's part of the tree.
merkle::Range check_members(const Bundle::Batch& batch, CheckedBundle::Batch& checked) {
  const Seal& seal = batch.seal;
  const std::string cause = fmt::format("a record of seal {} is not what was sealed", seal.number);
  merkle::Range range(static_cast<std::uint64_t>(seal.first_seq));
  for (const Bundle::Member& member : batch.members) {
    std::optional<UnpackedBlock> block = unpack_block(member.record, 1);
    if (!block || member.seq >= seal.end_seq() || !bridge(range, member.seq, member.nodes_before))
      throw BundleRefusal{cause};
    const Digest leaf = LeafHasher(member.salt, member.seq).hash(member.seq, block->records.front());
    range.append(merkle::Range::of_leaves(range.end(), {&leaf, 1}));
    checked.records.emplace_back(member.seq, std::move(*block));
  }
  require_of_bundle(bridge(range, seal.end_seq(), batch.nodes_after) && batch_digest(range) == seal.batch,
                    cause);
  return range;
}

CheckedBundle::Attested check_attested(const Bundle::Attested& attested, const std::string& name,
                                       const std::vector<merkle::Range>& batches) {
  constexpr std::string_view kCause = "an attestation is not of these records";
  const std::size_t end_batch = std::size_t{attested.first_batch} + attested.nodes_before.size();
  auto lines = SignatureLine::parse_all(attested.lines);
  if (!lines || !attested.seal.closes() || attested.nodes_before.empty() || end_batch > batches.size())
    throw BundleRefusal{std::string(kCause)};

  merkle::Range tree;
  for (std::size_t i = 0; i < attested.nodes_before.size(); ++i) {
    const merkle::Range& batch = batches[attested.first_batch + i];
    require_of_bundle(bridge(tree, static_cast<std::int64_t>(batch.begin()), attested.nodes_before[i]),
                      kCause);
    tree.append(batch);
  }
  require_of_bundle(
      bridge(tree, attested.seal.end_seq(), attested.nodes_after) && tree.root() == attested.seal.root,
      kCause);

  Seal seal = attested.seal;
  if (!attested.bookmarks.empty()) {
    const Extensions alone = Extensions::decode(attested.bookmarks).value_or(Extensions());
    seal.extensions.bookmarks = alone.bookmarks;
    seal.extensions.hidden_bookmarks.reset();
    require_of_bundle(Extensions{.bookmarks = alone.bookmarks}.encode() == attested.bookmarks &&
                          seal.hash() == attested.seal.hash(),
                      kCause);
  }
  return {{name, std::move(seal), attested.signature}, std::move(*lines), attested.first_batch, end_batch};
}

CheckedBundle::Log check_log(const Bundle::Log& log, const std::vector<LogKeyPtr>& keys,
                             const sign::Registry& registry) {
  CheckedBundle::Log checked{.name = authenticate_seals(log, keys, registry)};
  std::vector<merkle::Range> ranges;
  for (const Bundle::Batch& batch : log.batches) {
    // So no record can come twice, in two versions.
    require_of_bundle(
        ranges.empty() || ranges.back().end() <= static_cast<std::uint64_t>(batch.seal.first_seq),
        "its records are out of order");
    ranges.push_back(check_members(batch, checked.batches.emplace_back(CheckedBundle::Batch{batch.seal})));
  }
  for (const Bundle::Attested& each : log.attested)
    checked.attested.push_back(check_attested(each, checked.name, ranges));
  return checked;
}

}  // namespace

CheckedBundle check_bundle(const Bundle& bundle, const std::vector<LogKeyPtr>& keys,
                           const sign::Registry& registry) {
  try {
    CheckedBundle checked;
    std::set<Digest> logs;
    for (const Bundle::Log& log : bundle.logs) {
      require_of_bundle(logs.insert(log.batches.front().seal.log).second, "it has one log twice");
      checked.logs.push_back(check_log(log, keys, registry));
    }
    return checked;
  } catch (const BundleRefusal& refusal) {
    return {refusal.cause};
  }
}

}  // namespace ratchetlog
