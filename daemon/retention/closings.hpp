// Reads the closing seals, which end and date each period, from the daemon's store. It has a connection of
// its own and keeps its transactions short, so it never holds up the writer.
#pragma once

#include <ratchetlog/sign/registry.hpp>

#include "daemon/seal/folder.hpp"
#include "schema/store/read_only_store.hpp"
#include "schema/store/seal_search.hpp"
#include "schema/store/slice/copy.hpp"

namespace ratchetlog {

class ClosingSeals {
 public:
  explicit ClosingSeals(const Folder& folder) : store_(folder.store()) {}

  // From this seal number on, until `visit` returns false.
  void scan(std::int64_t from, const std::function<bool(const ClosingRow&)>& visit);

  // The one with this hash, if a later seal names it.
  std::optional<ClosingRow> with_hash(const Digest& hash);

  // By the daemon's present key, or an earlier one that the store names, which is enough to tell damage.
  bool is_authentic(const ClosingRow& closing, const PublicKeyFile& present, const sign::Registry& registry);

  // When that closing seal was made, if its time is one that a person can vouch for.
  std::optional<Micros> time_to_vouch_for(std::int64_t number);

  // Whether an event between these two seals says that the clock was set forward under the running daemon.
  bool tell_of_step_forward(std::int64_t after, std::int64_t before);

  // Sealed or not.
  std::int64_t records_below(std::int64_t end_seq);

  StoreReader reader();

 private:
  ReadOnlyStore store_;
};

}  // namespace ratchetlog
