// Reads parcels, each a seal with its records, out of a daemon's store, to be sent elsewhere.
#pragma once

#include "schema/store/read_only_store.hpp"
#include "schema/wire/parcel.hpp"

namespace ratchetlog::wire {

// Reads a live store beside its writer, in short transactions. It never looks at the table `tail`.
class ParcelReader {
 public:
  // Throws Error.
  ParcelReader(const std::filesystem::path& store, const char* vfs) : store_(store, vfs) {}

  // The first seal from this number on. The parcel is not complete if the store is damaged there.
  std::optional<Parcel> first_from(std::int64_t number);

  // For other questions about the same store.
  ReadOnlyStore& store() { return store_; }

 private:
  ReadOnlyStore store_;
  std::optional<std::int64_t> period_;
  Digest log_{};
  Digest key_{};  // That signs `period_`.
};

}  // namespace ratchetlog::wire
