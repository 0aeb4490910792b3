#include "schema/log/format/seal.hpp"

#include <ratchetlog/sign/sha256.hpp>

#include <utility>

namespace ratchetlog {
namespace {

constexpr std::string_view kSealPrefix = "ratchetlog seal 1\n";
constexpr std::string_view kBatchPrefix = "ratchetlog batch 1\n";
constexpr std::array<std::string_view, 3> kSealKindNames{"messages", "events", "closing"};

constexpr std::uint16_t kMustUnderstand = 0x8000;
constexpr std::uint16_t kBookmarksTag = 1;
constexpr std::uint16_t kHiddenBookmarksTag = 2;
constexpr std::uint16_t kArchiveTag = 3;
constexpr std::uint16_t kStepTag = 4;
constexpr std::uint16_t kDiscontinuityTag = kMustUnderstand | 1;
constexpr std::uint16_t kSuccessorTag = kMustUnderstand | 2;
constexpr std::uint16_t kPrunedTag = kMustUnderstand | 3;

bool is_ordinal(std::int64_t value) { return value >= 0 && value < kMaxOrdinal; }

Bookmarks read_bookmarks(ByteReader reader) {
  Bookmarks bookmarks;
  while (!reader.rest().empty()) {
    const std::string name(text_of(reader.counted()));
    bookmarks[name] = text_of(reader.counted());
  }
  return bookmarks;
}

ArchiveContents read_archive_contents(ByteReader reader) {
  const auto ordinal = [&] {
    return std::clamp<std::int64_t>(reader.integer<std::int64_t>(), 0, kMaxOrdinal - 1);
  };
  return {ordinal(), ordinal(), ordinal(), ordinal(), std::string(text_of(reader.rest()))};
}

// The length says which parts are there.
StepLink read_step_link(ByteReader reader) {
  StepLink link;
  if (reader.rest().size() != sizeof(StepSignature)) link.next_key = reader.digest();
  if (reader.rest().size() == sizeof(StepSignature))
    std::ranges::copy(reader.rest(), link.signature.emplace().begin());
  return link;
}

// Decoders read leniently and then encode again, which refuses every second spelling in one place.
template <typename Value>
std::optional<Value> if_canonical(Value value, Bytes encoded) {
  if (!std::ranges::equal(value.encode(), encoded)) return std::nullopt;
  return value;
}

std::optional<Seal> decode_seal(Bytes encoded) {
  ByteReader in(encoded);
  Seal seal;
  in.bytes(kSealPrefix.size());
  seal.log = in.digest();
  seal.key = in.digest();
  seal.number = in.integer<std::int64_t>();
  seal.period = in.integer<std::int64_t>();
  seal.kind = static_cast<SealKind>(in.integer<std::uint8_t>());
  seal.sealed_at = in.integer<Micros>();
  seal.run = in.integer<std::int64_t>();
  seal.first_seq = in.integer<std::int64_t>();
  seal.count = in.integer<std::int64_t>();
  if (seal.closes()) {
    const bool has_deadline = in.integer<bool>();
    const auto deadline = in.integer<Micros>();
    if (has_deadline) seal.deadline = deadline;
  } else {
    seal.earliest = in.integer<Micros>();
    seal.latest = in.integer<Micros>();
    seal.batch = in.digest();
  }
  seal.root = in.digest();
  seal.keeps_frontier = in.integer<bool>();
  seal.previous = in.digest();
  seal.tail = in.digest();
  std::optional<Extensions> extensions = Extensions::decode(in.rest());
  if (!extensions) return std::nullopt;
  seal.extensions = std::move(*extensions);
  return seal.well_formed() ? if_canonical(std::move(seal), encoded) : std::nullopt;
}

}  // namespace

std::string_view name_of(SealKind kind) { return kSealKindNames.at(static_cast<std::size_t>(kind)); }

std::optional<SealKind> seal_kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kSealKindNames, name);
  if (found == kSealKindNames.end()) return std::nullopt;
  return static_cast<SealKind>(found - kSealKindNames.begin());
}

Buffer Extensions::encode() const {
  std::map<std::uint16_t, Buffer> by_tag = unknown;
  if (!bookmarks.empty()) {
    ByteWriter value;
    for (const auto& [name, place] : bookmarks) value.counted(bytes_of(name)).counted(bytes_of(place));
    by_tag[kBookmarksTag] = value.take();
  }
  if (hidden_bookmarks) by_tag[kHiddenBookmarksTag] = ByteWriter().bytes(*hidden_bookmarks).take();
  if (archive) {
    ByteWriter value;
    value.integer(archive->first_seal).integer(archive->last_seal);
    value.integer(archive->first_seq).integer(archive->end_seq).bytes(bytes_of(archive->file_name));
    by_tag[kArchiveTag] = value.take();
  }
  if (!step.empty()) {
    ByteWriter value;
    if (step.next_key) value.bytes(*step.next_key);
    if (step.signature) value.bytes(*step.signature);
    by_tag[kStepTag] = value.take();
  }
  if (discontinuity) by_tag[kDiscontinuityTag] = ByteWriter().bytes(bytes_of(*discontinuity)).take();
  if (successor) by_tag[kSuccessorTag] = ByteWriter().bytes(*successor).take();
  if (pruned_before) by_tag[kPrunedTag] = ByteWriter().integer(*pruned_before).take();

  ByteWriter out;
  for (const auto& [tag, value] : by_tag) out.integer(tag).counted(value);
  return out.take();
}

std::optional<Extensions> Extensions::decode(Bytes encoded) {
  Extensions extensions;
  for (ByteReader reader(encoded); !reader.rest().empty();) {
    const auto tag = reader.integer<std::uint16_t>();
    const Bytes value = reader.counted();
    switch (tag) {
      case kBookmarksTag: extensions.bookmarks = read_bookmarks(ByteReader(value)); break;
      case kHiddenBookmarksTag: extensions.hidden_bookmarks = to_digest(value); break;
      case kArchiveTag: extensions.archive = read_archive_contents(ByteReader(value)); break;
      case kStepTag: extensions.step = read_step_link(ByteReader(value)); break;
      case kDiscontinuityTag: extensions.discontinuity = text_of(value); break;
      case kSuccessorTag: extensions.successor = to_digest(value); break;
      case kPrunedTag: extensions.pruned_before = ByteReader(value).integer<std::int64_t>(); break;
      default: extensions.unknown[tag].assign(value.begin(), value.end());
    }
  }
  return if_canonical(std::move(extensions), encoded);
}

bool Extensions::understood() const { return unknown.lower_bound(kMustUnderstand) == unknown.end(); }

bool Seal::is_timely() const {
  const std::uint64_t lag = static_cast<std::uint64_t>(sealed_at) - static_cast<std::uint64_t>(earliest);
  return closes() || (latest <= sealed_at && lag <= kMaxLagInRun);
}

bool Seal::well_formed() const {
  const std::int64_t pruned_before = extensions.pruned_before.value_or(0);
  if (!is_ordinal(number) || !is_ordinal(period) || !is_ordinal(first_seq) || kind > SealKind::kClosing ||
      pruned_before < 0 || pruned_before > period || run < 0 || run > number) {
    return false;
  }
  if (closes()) return count == 0;
  return count > 0 && count <= kMaxCount && earliest <= latest && !deadline && !extensions.discontinuity &&
         !extensions.successor;
}

Buffer Seal::encode() const {
  ByteWriter out;
  out.bytes(bytes_of(kSealPrefix)).bytes(log).bytes(key).integer(number).integer(period);
  out.integer(static_cast<std::uint8_t>(kind))
      .integer(sealed_at)
      .integer(run)
      .integer(first_seq)
      .integer(count);
  if (closes()) {
    out.integer(deadline.has_value()).integer(deadline.value_or(0));
  } else {
    out.integer(earliest).integer(latest).bytes(batch);
  }
  return out.bytes(root)
      .integer(keeps_frontier)
      .bytes(previous)
      .bytes(tail)
      .bytes(extensions.encode())
      .take();
}

std::optional<Seal> Seal::decode(Bytes encoded) {
  std::optional<Seal> seal = decode_seal(encoded);
  return seal && !seal->extensions.hidden_bookmarks ? seal : std::nullopt;
}

Buffer Seal::body() const {
  if (extensions.bookmarks.empty()) return encode();
  Seal hidden = *this;
  const Extensions alone{.bookmarks = std::exchange(hidden.extensions.bookmarks, {})};
  hidden.extensions.hidden_bookmarks = sign::Sha256().update(alone.encode()).finish();
  return hidden.encode();
}

std::optional<Seal> Seal::from_body(Bytes body) {
  std::optional<Seal> seal = decode_seal(body);
  return seal && seal->extensions.bookmarks.empty() ? seal : std::nullopt;
}

Digest Seal::hash() const { return sign::Sha256().update(body()).finish(); }

Digest batch_digest(const merkle::Range& leaves) {
  return sign::Sha256().update(bytes_of(kBatchPrefix)).update(leaves.nodes()).finish();
}

}  // namespace ratchetlog
