#include "schema/store/segment/seal_frame.hpp"

#include <ratchetlog/sign/scheme.hpp>

#include "schema/log/format/leaf.hpp"
#include "schema/log/format/steps.hpp"
#include "schema/source/log_queries.hpp"
#include "schema/store/segment/frame.hpp"

namespace ratchetlog::segment {
namespace {

constexpr std::size_t kMaxExtensions = 1 << 20;

// A check keeps each file's first and last seal, so a small file must not unpack to a huge one.
bool is_oversized(const SealRow& row) {
  return row.signature.size() > sign::kMaxSignatureSize ||
         row.attachments.frontier.size() > 64 * sizeof(Digest) ||
         row.attachments.salts.size() > static_cast<std::size_t>(row.seal.count) * LeafHasher::kSaltSize;
}

// The first byte of a stored seal.
constexpr unsigned kKindBits = 0x03;
constexpr unsigned kKeepsFrontier = 0x04;
constexpr unsigned kHasDeadline = 0x08;
constexpr unsigned kHasSeed = 0x10;
constexpr unsigned kOmitsPrevious = 0x20;
constexpr unsigned kOmitsTreeHashes = 0x40;
constexpr unsigned kHasTree = 0x80;

// The first seal of a chunk is stored as if it followed this one.
const Seal& seal_before_chunk() {
  static const Seal seal{.number = -1};
  return seal;
}

Digest hash_in(const SealFrame& frame, Seal seal) {
  seal.log = frame.log;
  seal.key = frame.key;
  return seal.hash();
}

unsigned flags_of(const SealFrame& frame, const ChunkSeal& stored, const ChunkSeal* before) {
  const Seal& seal = stored.row.seal;
  const bool is_linked = before != nullptr && seal.previous == hash_in(frame, before->row.seal);
  const auto continues_tree = [&] {
    if (before == nullptr || !before->tree_before || before->row.seal.end_seq() != seal.first_seq)
      return false;
    return stored.tree_before->root() == before->row.seal.root;
  };
  const auto bit = [](bool is_set, unsigned flag) { return is_set ? flag : 0; };
  return static_cast<unsigned>(seal.kind) | bit(seal.keeps_frontier, kKeepsFrontier) |
         bit(seal.deadline.has_value(), kHasDeadline) |
         bit(stored.row.attachments.seed.has_value(), kHasSeed) | bit(is_linked, kOmitsPrevious) |
         bit(stored.tree_before.has_value(), kOmitsTreeHashes) |
         bit(stored.tree_before && !continues_tree(), kHasTree);
}

// What seldom changes comes first, so that it makes one long match with the key path that follows it.
void write_seal(ByteWriter& out, const ChunkSeal& stored, const Seal& before, unsigned flags) {
  const Seal& seal = stored.row.seal;
  const SealAttachments& beside = stored.row.attachments;
  const auto number = [&](std::int64_t value) { out.varint(static_cast<std::uint64_t>(value)); };
  out.integer(static_cast<std::uint8_t>(flags));
  number(seal.number - before.number - 1);
  out.varint(step_between(before.period, seal.period)).varint(step_between(before.run, seal.run));
  number(seal.first_seq - before.end_seq());
  number(seal.count);
  out.sized(stored.attestations).sized(beside.salts).varint(stored.redactions.size());
  for (const Redaction& order : stored.redactions) {
    number(order.seq - seal.first_seq);
    out.bytes(order.leaf).integer(order.ordered_at).sized(bytes_of(order.reason)).sized(order.signature);
  }
  out.varint(stored.row.shared.value_or(0)).sized(stored.row.signature);
  out.sized(seal.extensions.encode()).bytes(seal.tail);
  if (beside.seed) out.bytes(*beside.seed);
  if ((flags & kOmitsPrevious) == 0) out.bytes(seal.previous);
  if ((flags & kHasTree) != 0) out.sized(stored.tree_before->nodes());
  if ((flags & kOmitsTreeHashes) == 0) {
    if (!seal.closes()) out.bytes(seal.batch);
    out.bytes(seal.root).sized(beside.frontier);
  }
  out.varint(step_between(before.sealed_at, seal.sealed_at));
  if (seal.deadline) out.varint(step_between(seal.sealed_at, *seal.deadline));
  if (!seal.closes())
    out.varint(step_between(seal.sealed_at, seal.latest)).varint(step_between(seal.latest, seal.earliest));
}

class SealParser {
 public:
  SealParser(Bytes content, const std::function<const RecordFrame*()>& read_records)
      : in_(content), read_records_(read_records) {}

  std::optional<SealFrame> run() {
    frame_.log = in_.digest();
    frame_.key = in_.digest();
    const std::size_t most = in_.rest().size() > kMaxSharedFrame ? 1 : kMaxSealsInChunk;
    while (!in_.rest().empty()) {
      if (frame_.seals.size() == most || !read_seal()) return std::nullopt;
    }
    return in_.finished() && !frame_.seals.empty() ? std::optional(std::move(frame_)) : std::nullopt;
  }

 private:
  // Too large a number stays too large for a seal, and two of them can be added.
  std::int64_t number() {
    return static_cast<std::int64_t>(std::min<std::uint64_t>(in_.varint(), kMaxOrdinal + 1));
  }

  bool read_seal() {
    const Seal& before = frame_.seals.empty() ? seal_before_chunk() : frame_.seals.back().row.seal;
    ChunkSeal stored{.first_record = frame_.records};
    Seal& seal = stored.row.seal;
    const unsigned flags = in_.integer<std::uint8_t>();
    seal.kind = static_cast<SealKind>(flags & kKindBits);
    seal.keeps_frontier = (flags & kKeepsFrontier) != 0;
    seal.number = before.number + 1 + number();
    seal.period = take_step(before.period, in_.varint());
    seal.run = take_step(before.run, in_.varint());
    seal.first_seq = before.end_seq() + number();
    seal.count = number();
    stored.attestations = to_buffer(in_.sized());
    stored.row.attachments.salts = to_buffer(in_.sized());
    if (seal.count > Seal::kMaxCount || !read_redactions(stored) || !read_signed_parts(stored.row, flags) ||
        !read_hashes(stored, before, flags))
      return false;
    seal.sealed_at = take_step(before.sealed_at, in_.varint());
    if ((flags & kHasDeadline) != 0) seal.deadline = take_step(seal.sealed_at, in_.varint());
    if (!seal.closes()) {
      seal.latest = take_step(seal.sealed_at, in_.varint());
      seal.earliest = take_step(seal.latest, in_.varint());
    }
    if (in_.failed() || !seal.well_formed() || is_oversized(stored.row)) return false;

    frame_.records += static_cast<std::size_t>(seal.count) - stored.redactions.size();
    if (frame_.records > Seal::kMaxCount ||
        ((flags & kOmitsTreeHashes) != 0 && !work_out_tree_hashes(stored)))
      return false;
    frame_.memory += memory_of(stored.row) + stored.attestations.size() +
                     stored.redactions.size() * (sizeof(Redaction) + Redaction::kMaxReason);
    frame_.seals.push_back(std::move(stored));
    return true;
  }

  bool read_redactions(ChunkSeal& stored) {
    const Seal& seal = stored.row.seal;
    std::int64_t least = 0;
    for (std::int64_t count = number(); count > 0; --count) {
      const std::int64_t place = number();
      if (place < least || place >= seal.count) return false;
      least = place + 1;
      stored.redactions.push_back({seal.first_seq + place, in_.digest(), in_.integer<Micros>(),
                                   std::string(text_of(in_.sized())), to_buffer(in_.sized())});
      if (stored.redactions.back().reason.size() > Redaction::kMaxReason) return false;
    }
    return true;
  }

  bool read_signed_parts(SealRow& row, unsigned flags) {
    row.shared = static_cast<std::size_t>(number());
    row.signature = to_buffer(in_.sized());
    const Bytes encoded = in_.sized();
    auto extensions = encoded.size() <= kMaxExtensions ? Extensions::decode(encoded) : std::nullopt;
    if (!extensions || extensions->hidden_bookmarks || row.shared > row.signature.size()) return false;
    row.seal.extensions = std::move(*extensions);
    row.seal.tail = in_.digest();
    if ((flags & kHasSeed) != 0) row.attachments.seed = in_.digest();
    return true;
  }

  bool read_hashes(ChunkSeal& stored, const Seal& before, unsigned flags) {
    Seal& seal = stored.row.seal;
    if ((flags & kOmitsPrevious) != 0 && frame_.seals.empty()) return false;
    seal.previous = (flags & kOmitsPrevious) != 0 ? hash_in(frame_, before) : in_.digest();
    if ((flags & kHasTree) != 0)
      tree_ = stored.tree_before =
          merkle::Range::frontier(static_cast<std::uint64_t>(seal.first_seq), in_.sized());
    if ((flags & kOmitsTreeHashes) != 0) return true;
    tree_.reset();
    if (!seal.closes()) seal.batch = in_.digest();
    seal.root = in_.digest();
    stored.row.attachments.frontier = to_buffer(in_.sized());
    return (flags & kHasTree) == 0;
  }

  bool work_out_tree_hashes(ChunkSeal& stored) {
    Seal& seal = stored.row.seal;
    if (!tree_ || tree_->end() != static_cast<std::uint64_t>(seal.first_seq)) return false;
    if (frame_.records > stored.first_record) {
      if (records_ == nullptr) records_ = read_records_();
      if (records_ == nullptr || records_->records.size() < frame_.records) return false;
    }
    if (!seal.closes()) {
      const auto batch = merkle::Range::of_leaves(tree_->end(), stored.with_records(records_).hash_records());
      seal.batch = batch_digest(batch);
      tree_->append(batch);
    }
    seal.root = tree_->root();
    if (seal.keeps_frontier) stored.row.attachments.frontier = to_buffer(tree_->nodes());
    return true;
  }

  ByteReader in_;
  const std::function<const RecordFrame*()>& read_records_;
  const RecordFrame* records_ = nullptr;
  SealFrame frame_;
  std::optional<merkle::Range> tree_;
};

}  // namespace

SealedBatch ChunkSeal::with_records(const RecordFrame* frame, RowSpan seqs) const {
  SealedBatch batch{row};
  auto order = redactions.begin();
  std::size_t place = first_record;
  for (std::int64_t seq = row.seal.first_seq; seq < row.seal.end_seq() && seq <= seqs.last; ++seq) {
    if (order != redactions.end() && order->seq == seq) {
      if (seqs.contains(seq)) batch.redactions.push_back(*order);
      ++order;
    } else {
      if (seqs.contains(seq) && frame != nullptr) batch.records.push_back({seq, frame->records[place], true});
      ++place;
    }
  }
  return batch;
}

ChunkExtent SealFrame::extent() const {
  const Seal& last = seals.back().row.seal;
  ChunkExtent extent{.seals = {seals.front().row.seal.number, last.number}, .end_seq = last.end_seq()};
  for (const ChunkSeal& stored : seals) {
    const Seal& seal = stored.row.seal;
    if (!seal.closes())
      extent.records = {extent.records ? extent.records->first : seal.first_seq, seal.end_seq() - 1};
  }
  return extent;
}

Buffer SealFrame::encode() const {
  ByteWriter out;
  out.bytes(log).bytes(key);
  const ChunkSeal* before = nullptr;
  for (const ChunkSeal& stored : seals) {
    write_seal(out, stored, before != nullptr ? before->row.seal : seal_before_chunk(),
               flags_of(*this, stored, before));
    before = &stored;
  }
  return out.take();
}

std::optional<SealFrame> SealFrame::parse(Bytes content,
                                          const std::function<const RecordFrame*()>& read_records) {
  return SealParser(content, read_records).run();
}

}  // namespace ratchetlog::segment
