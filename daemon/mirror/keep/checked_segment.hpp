// Writes a segment to a file, and reads it back to see that it holds what it was given.
#pragma once

#include <map>
#include <ratchetlog/sign/sha256.hpp>

#include "schema/base/descriptor.hpp"
#include "schema/store/segment/writer.hpp"

namespace ratchetlog::mirror {

// All calls throw Error. Its file is removed at the end, unless it has been renamed.
class CheckedSegment {
 public:
  // Takes the place of any file of that name.
  explicit CheckedSegment(std::filesystem::path file);
  CheckedSegment(const CheckedSegment&) = delete;
  CheckedSegment& operator=(const CheckedSegment&) = delete;
  ~CheckedSegment();

  void add_key(const KeyRow& key);
  void add_batch(const SealedBatch& batch, Bytes attestations);

  // Syncs the file, and throws unless it gives back every key, seal, signature and record.
  void finish();

  // False once someone has removed or replaced the file.
  [[nodiscard]] bool is_in_place() const;

 private:
  void read_back();

  std::filesystem::path file_;
  Descriptor descriptor_;
  SegmentWriter writer_;
  std::map<std::int64_t, KeyRow> keys_;
  sign::Sha256 given_;
};

}  // namespace ratchetlog::mirror
