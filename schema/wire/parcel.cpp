#include "schema/wire/parcel.hpp"

#include "schema/base/error.hpp"

namespace ratchetlog::wire {
namespace {

// The blocks of a smaller batch are packed again, so that they fill a store's pages.
constexpr std::size_t kRecordsWorthKeepingPacked = 1024;

bool read_successor(Bytes text, Parcel& parcel) {
  const std::optional<Digest>& named = parcel.seal().extensions.successor;
  if (!named) return text.empty();
  try {
    parcel.successor = PublicKeyFile::parse(text_of(text));
  } catch (const Error&) {
    return false;
  }
  return parcel.successor->identity() == *named;
}

bool read_redactions(ByteReader& in, SealedBatch& batch) {
  std::int64_t least = batch.row.seal.first_seq;
  for (auto left = in.integer<std::uint32_t>(); left > 0; --left) {
    std::optional<Redaction> order = Redaction::decode(in.counted());
    if (!order || order->seq < least || order->seq >= batch.row.seal.end_seq()) return false;
    least = order->seq + 1;
    batch.redactions.push_back(std::move(*order));
  }
  return true;
}

// The blocks hold the records that are not redacted, in order. Returns their size, unpacked.
std::optional<std::size_t> read_blocks(ByteReader& in, SealedBatch& batch, std::vector<Block>& kept) {
  const std::size_t expected = static_cast<std::size_t>(batch.row.seal.count) - batch.redactions.size();
  auto order = batch.redactions.begin();
  std::int64_t seq = batch.row.seal.first_seq;
  std::size_t memory = 0;
  batch.records.reserve(expected);
  while (batch.records.size() < expected) {
    const auto count = in.integer<std::uint32_t>();
    if (count > expected - batch.records.size() || memory > Parcel::kMaxContents) return std::nullopt;
    const Bytes packed = in.counted();
    std::optional<UnpackedBlock> block = unpack_block(packed, count);
    if (!block) return std::nullopt;
    if (expected >= kRecordsWorthKeepingPacked && batch.redactions.empty())
      kept.push_back({.count = count, .bytes = to_buffer(packed)});
    for (const Record& record : block->records) {
      for (; order != batch.redactions.end() && order->seq == seq; ++order) ++seq;
      batch.records.push_back({seq++, record, true});
    }
    memory += block->plain_size;
    batch.storage.blocks.push_back(std::move(block->plain));
  }
  return memory;
}

}  // namespace

bool Parcel::is_complete() const {
  return batch.row.sound && batch.unreadable.empty() &&
         std::ranges::all_of(batch.records, &RecordRow::sound) &&
         std::ssize(batch.records) + std::ssize(batch.redactions) == seal().count &&
         successor.has_value() == seal().extensions.successor.has_value();
}

Buffer Parcel::pack_contents() const {
  const SealAttachments& kept = batch.row.attachments;
  ByteWriter out;
  out.integer(static_cast<std::uint32_t>(batch.row.shared.value_or(0)));
  out.counted(kept.frontier).counted(kept.seed ? Bytes(*kept.seed) : Bytes()).counted(kept.salts);
  out.counted(bytes_of(successor ? successor->text() : std::string()));
  out.integer(static_cast<std::uint32_t>(batch.redactions.size()));
  for (const Redaction& order : batch.redactions) out.counted(order.encode());

  std::vector<Record> records;
  records.reserve(batch.records.size());
  for (const RecordRow& row : batch.records) records.push_back(row.record);
  for (const Block& block : pack_blocks(records))
    out.integer(static_cast<std::uint32_t>(block.count)).counted(block.bytes);
  return out.take();
}

bool Parcel::read_contents(Bytes contents) {
  ByteReader in(contents);
  SealAttachments& kept = batch.row.attachments;
  batch.row.shared = in.integer<std::uint32_t>();
  kept.frontier = to_buffer(in.counted());
  const Bytes seed = in.counted();
  kept.seed = to_digest(seed);
  kept.salts = to_buffer(in.counted());
  if (seed.empty() == kept.seed.has_value() || !read_successor(in.counted(), *this) ||
      !read_redactions(in, batch)) {
    return false;
  }
  packed_records = to_buffer(in.rest());
  return !in.failed();
}

bool Parcel::unpack_records() {
  if (packed_records.empty()) return std::ssize(batch.records) + std::ssize(batch.redactions) == seal().count;
  const Buffer packed = std::exchange(packed_records, {});
  ByteReader in(packed);
  const std::optional<std::size_t> size = read_blocks(in, batch, blocks);
  unpacked_size = size.value_or(0);
  return size && in.finished();
}

std::size_t Parcel::memory_of_records() const {
  const std::size_t most =
      std::min(Block::kMaxExpansion * packed_records.size(), kMaxContents + Block::kMaxPlainSize);
  return unpacked_size + most + static_cast<std::size_t>(seal().count) * sizeof(RecordRow);
}

}  // namespace ratchetlog::wire
