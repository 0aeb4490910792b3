#include "daemon/mirror/keep/checked_segment.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "daemon/mirror/keep/packed_history.hpp"
#include "daemon/seal/folder.hpp"
#include "schema/base/file_io.hpp"

namespace ratchetlog::mirror {
namespace {

Descriptor create_anew(const std::filesystem::path& file) {
  std::error_code opening_says_why;
  create_directory(file.parent_path(), opening_says_why);
  unlink(file.c_str());
  Descriptor created(open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kGroupMayRead));
  if (!created) fail_on(file);
  return created;
}

// All but the records, which the seal commits to.
void add_to_hash(sign::Sha256& hash, const SealedBatch& batch, Bytes attestations) {
  const SealAttachments& beside = batch.row.attachments;
  ByteWriter out;
  out.counted(batch.row.seal.encode()).counted(batch.row.signature).counted(attestations);
  out.counted(beside.frontier).counted(beside.seed ? Bytes(*beside.seed) : Bytes()).counted(beside.salts);
  for (const Redaction& order : batch.redactions) out.counted(order.encode());
  hash.update(out.view());
}

}  // namespace

CheckedSegment::CheckedSegment(std::filesystem::path file)
    : file_(std::move(file)),
      descriptor_(create_anew(file_)),
      writer_([this](Bytes bytes) { write_all(descriptor_, bytes, file_); }) {}

CheckedSegment::~CheckedSegment() {
  if (is_in_place()) unlink(file_.c_str());
}

bool CheckedSegment::is_in_place() const {
  struct stat own {};
  struct stat named {};
  return fstat(descriptor_.get(), &own) == 0 && stat(file_.c_str(), &named) == 0 &&
         own.st_ino == named.st_ino;
}

void CheckedSegment::add_key(const KeyRow& key) {
  writer_.add_key(key);
  keys_.emplace(key.file.first_period(), key);
}

void CheckedSegment::add_batch(const SealedBatch& batch, Bytes attestations) {
  if (!writer_.add_batch(batch, attestations))
    throw Error("the batch of seal {} is not as it was sealed; run 'ratchetlog verify'",
                batch.row.seal.number);
  add_to_hash(given_, batch, attestations);
}

void CheckedSegment::finish() {
  writer_.finish();
  require_io(fsync(descriptor_.get()) == 0, file_);
  // So that it is read from the disk.
  posix_fadvise(descriptor_.get(), 0, 0, POSIX_FADV_DONTNEED);
  read_back();
}

void CheckedSegment::read_back() {
  const auto require = [&](bool is_the_same) {
    if (!is_the_same) throw Error("{}: does not read back as it was written", file_.string());
  };
  OpenSegment segment(file_);
  require(std::ranges::equal(keys_, *segment.chunks.keys(), [](const auto& given, const KeyRow& found) {
    return given.second.file.text() == found.file.text() && given.second.handover == found.handover;
  }));
  sign::Sha256 found;
  for (std::size_t chunk = 0; chunk < segment.chunks.index().chunks.size(); ++chunk) {
    const auto seals = segment.chunks.seals(chunk);
    const auto records = seals ? segment.chunks.records(chunk, *seals) : nullptr;
    if (!records) return require(false);
    for (const segment::ChunkSeal& stored : seals->seals) {
      const SealedBatch batch = stored.with_records(records.get());
      require(batch.leaves_if_whole().has_value());
      add_to_hash(found, batch, stored.attestations);
    }
    segment.chunks.forget_chunks();
  }
  require(found.finish() == given_.finish());
}

}  // namespace ratchetlog::mirror
