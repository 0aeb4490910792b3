#include "schema/store/segment/redact.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "schema/base/error.hpp"
#include "schema/base/file_io.hpp"
#include "schema/base/new_file.hpp"
#include "schema/source/redact_batch.hpp"
#include "schema/store/segment/queries.hpp"

namespace ratchetlog {
namespace {

constexpr Micros kWaitForOtherRedaction = 10 * kSecond;

void rewrite_chunk(segment::ChunkReader& chunks, std::size_t chunk, const SealedBatch& redacted,
                   SegmentWriter& writer) {
  const auto seals = chunks.seals(chunk);
  const auto records = seals ? chunks.records(chunk, *seals) : nullptr;
  if (!records) throw Error("the segment is damaged; run 'ratchetlog verify'");
  for (const segment::ChunkSeal& stored : seals->seals) {
    const std::int64_t number = stored.row.seal.number;
    if (stored.tree_before) writer.assume_tree(stored.tree_before);
    const SealedBatch kept = stored.with_records(records.get());
    if (!writer.add_batch(number == redacted.row.seal.number ? redacted : kept, stored.attestations))
      throw Error("the batch of seal {} is not as it was sealed; run 'ratchetlog verify'", number);
  }
}

// Two redactions at once would each write the other's record back.
Descriptor lock_segment(const std::filesystem::path& file, struct stat& status) {
  for (;;) {
    Descriptor lock(open(file.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK));
    if (!lock) fail_on(file);
    if (!lock_within(kWaitForOtherRedaction, lock, file))
      throw Error("{}: another redaction is rewriting it", file.string());
    struct stat named {};
    require_io(fstat(lock.get(), &status) == 0 && stat(file.c_str(), &named) == 0, file);
    if (named.st_ino == status.st_ino) return lock;
  }
}

}  // namespace

bool redact_segment(const SegmentBytes& segment, const Redaction& order, const PublicKeyFile& key,
                    const SegmentWriter::Sink& out) {
  require_genuine_order(order, key);
  segment::ChunkReader chunks(segment, {});
  if (chunks.fault()) throw Error("the segment {}", *chunks.fault());
  SealedBatch batch = SegmentQueries(chunks).batch_holding(order.seq);
  if (!redact_in_batch(batch, order)) return false;

  SegmentWriter writer(out);
  const auto keys = chunks.keys();
  for (const KeyRow& each : *keys) writer.add_key(each);
  for (std::size_t chunk = 0; chunk < chunks.index().chunks.size(); ++chunk) {
    const segment::ChunkEntry& entry = chunks.index().chunks[chunk];
    const std::uint64_t size = entry.seal_bytes + entry.record_bytes;
    if (entry.extent.seals.contains(batch.row.seal.number)) {
      rewrite_chunk(chunks, chunk, batch, writer);
    } else if (size <= 2 * segment::longest_frame_for(segment::kMaxFrame)) {
      writer.add_stored_chunk(entry, segment.read(entry.offset, size));
    } else {
      throw Error("the segment is damaged; run 'ratchetlog verify'");
    }
  }
  writer.finish();
  return true;
}

bool redact_segment_file(const std::filesystem::path& file, const Redaction& order, const PublicKeyFile& key,
                         const std::function<void()>& before_erasing) {
  // Replacing a link would leave the record in the file that it leads to.
  const std::filesystem::path real = std::filesystem::weakly_canonical(file);
  struct stat status {};
  const Descriptor lock = lock_segment(real, status);

  std::optional<NewFile> rewritten;
  const auto append = [&](Bytes bytes) {
    if (!rewritten) rewritten.emplace(real, 0600, IfPresent::kReplace);
    rewritten->append(text_of(bytes));
  };
  if (!redact_segment(SegmentBytes::in_file(real), order, key, append)) return false;
  if (status.st_nlink > 1)
    throw Error("{}: has other hard links, which would keep the record; remove them first", file.string());
  const char* draft = rewritten->draft().c_str();
  // A hardened service may not call chown() at all.
  struct stat made {};
  require_io(stat(draft, &made) == 0, file);
  if (made.st_uid != status.st_uid || made.st_gid != status.st_gid)
    require_io(chown(draft, status.st_uid, status.st_gid) == 0, file);
  require_io(chmod(draft, status.st_mode & ACCESSPERMS) == 0, file);
  if (before_erasing) before_erasing();
  rewritten->publish();
  return true;
}

}  // namespace ratchetlog
