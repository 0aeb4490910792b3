#include "schema/store/rows.hpp"

#include <limits>

#include "schema/log/format/leaf.hpp"

namespace ratchetlog {
namespace {

constexpr auto kMaxRawSize = static_cast<std::int64_t>(Record::kMaxRaw);
constexpr std::size_t kMaxExtensionsSize = 1 << 20;

Slice read_name(Row& row) {
  return row.skip_null() ? Slice()
                         : unpacked(static_cast<std::uint32_t>(row.integer(1, kMaxRawSize << 8 | 0xff)));
}

SealAttachments read_attachments(Row& row) {
  SealAttachments attachments;
  attachments.frontier = to_buffer(row.blob_or_null());
  if (!row.skip_null()) attachments.seed = row.digest();
  attachments.salts = to_buffer(row.blob_or_null());
  attachments.leaves = to_buffer(row.blob_or_null());
  attachments.sound = row.sound();
  return attachments;
}

}  // namespace

void bind_record(Statement& insert, const Record& record) {
  insert.bind(record.received_at).bind(static_cast<std::int64_t>(record.transport));
  insert.bind_if(!record.peer.empty(), record.peer);
  insert.bind_if(record.priority.has_value(), std::int64_t{record.priority.value_or(0)});
  insert.bind_if(record.event_time.has_value(), record.event_time.value_or(0));
  for (const Slice name : {record.host, record.app, record.procid, record.msgid}) {
    insert.bind_if(!name.empty(), std::int64_t{packed(name)});
  }
  // Counting from the end gives 0 or 1, which SQLite stores in no bytes at all.
  insert.bind(record.message.start)
      .bind(std::ssize(record.raw) - record.message.start - record.message.length);
  insert.bind_if(!record.sd.empty(), record.sd);
  insert.bind_if(record.full_length != 0, static_cast<std::int64_t>(record.full_length));
  insert.bind(bytes_of(record.raw));
}

// Inlining the reading of each value makes this, and so a check of rows, markedly faster.
[[gnu::flatten]] RecordRow read_record(Row row) {
  const std::int64_t seq = row.integer();
  Record record;
  record.received_at = row.integer();
  record.transport = static_cast<Transport>(row.integer(0, static_cast<std::int64_t>(Transport::kSelf)));
  record.peer = row.text_or_null();
  if (!row.skip_null()) record.priority = static_cast<std::uint8_t>(row.integer(0, 255));
  if (!row.skip_null()) record.event_time = row.integer();
  for (Slice* name : {&record.host, &record.app, &record.procid, &record.msgid}) *name = read_name(row);
  const std::int64_t start = row.integer(0, kMaxRawSize);
  const std::int64_t trim = row.integer(0, kMaxRawSize);
  record.sd = row.text_or_null();
  if (!row.skip_null()) {
    record.full_length = static_cast<std::uint64_t>(row.integer(1, std::numeric_limits<std::int64_t>::max()));
  }
  record.raw = text_of(row.blob_or_misplaced_text());
  const std::int64_t length = std::ssize(record.raw) - start - trim;
  record.message = {static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(length)};

  if (row.sound() && length >= 0 && record.well_formed()) return {seq, record, true};
  const std::string_view raw = record.raw.substr(0, Record::kMaxRaw);
  return {seq,
          {.received_at = record.received_at,
           .transport = record.transport,
           .raw = raw,
           .message = {0, static_cast<std::uint32_t>(raw.size())}},
          false};
}

void bind_seal(Statement& insert, const Seal& seal, Bytes extensions,
               std::optional<std::size_t> key_path_used, Bytes signature, const SealAttachments& attachments,
               Layout layout) {
  const bool has_records = !seal.closes();
  insert.bind(seal.number).bind(seal.period).bind(name_of(seal.kind)).bind(seal.sealed_at).bind(seal.run);
  insert.bind(seal.first_seq).bind(seal.count);
  insert.bind_if(has_records, seal.earliest).bind_if(has_records, seal.latest);
  insert.bind_if(has_records, Bytes(seal.batch));
  insert.bind_if(seal.deadline.has_value(), seal.deadline.value_or(0));
  insert.bind(seal.root).bind(seal.keeps_frontier ? 1 : 0).bind(seal.previous).bind(seal.tail);
  insert.bind_if(!extensions.empty(), extensions);
  insert.bind_if(key_path_used.has_value(), static_cast<std::int64_t>(key_path_used.value_or(0)))
      .bind(signature);
  insert.bind_if(!attachments.frontier.empty(), Bytes(attachments.frontier));
  insert.bind_if(attachments.seed.has_value(), attachments.seed ? Bytes(*attachments.seed) : Bytes());
  insert.bind_if(!attachments.salts.empty(), Bytes(attachments.salts));
  insert.bind_if(layout == Layout::kRows && !attachments.leaves.empty(), Bytes(attachments.leaves));
}

SealRow read_seal(const Statement& select) {
  Row row(select);
  SealRow result;
  Seal& seal = result.seal;
  seal.number = row.integer();
  seal.period = row.integer();
  const auto kind = seal_kind_named(row.text());
  seal.kind = kind.value_or(SealKind::kMessages);
  seal.sealed_at = row.integer();
  seal.run = row.integer();
  seal.first_seq = row.integer();
  seal.count = row.integer();
  if (seal.closes()) {
    for (int column = 0; column < 3; ++column) row.null();
  } else {
    seal.earliest = row.integer();
    seal.latest = row.integer();
    seal.batch = row.digest();
  }
  if (!row.skip_null()) seal.deadline = row.integer();
  seal.root = row.digest();
  seal.keeps_frontier = row.integer(0, 1) == 1;
  seal.previous = row.digest();
  seal.tail = row.digest();
  const Bytes encoded = row.blob_or_null();
  auto extensions = encoded.size() <= kMaxExtensionsSize ? Extensions::decode(encoded) : std::nullopt;
  row.expect(kind && extensions && !extensions->hidden_bookmarks);
  if (extensions) seal.extensions = std::move(*extensions);
  if (!row.skip_null()) result.shared = static_cast<std::size_t>(row.integer(0, kMaxRawSize));
  result.signature = to_buffer(row.blob());
  result.sound = row.sound() && seal.well_formed();
  result.attachments = read_attachments(row);
  return result;
}

Redaction read_redaction(const Statement& select) {
  Row row(select);
  const std::int64_t seq = row.integer();
  const Digest leaf = row.digest();
  const Micros ordered_at = row.integer();
  const std::string_view reason = row.text();
  const Bytes signature = row.blob();
  row.expect(reason.size() <= Redaction::kMaxReason && signature.size() == Redaction::kSignatureSize);
  if (!row.sound()) return {seq, leaf};
  return {seq, leaf, ordered_at, std::string(reason), to_buffer(signature)};
}

}  // namespace ratchetlog
