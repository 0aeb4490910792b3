// The closing seals of the live store, through a connection of its own, in short transactions.
#pragma once

#include <ratchetlog/sign/registry.hpp>

#include "daemon/seal/folder.hpp"
#include "schema/store/read_only_store.hpp"
#include "schema/store/slice/copy.hpp"

namespace ratchetlog {

struct ClosingRow {
  std::int64_t number = -1;
  std::int64_t period = -1;
  Micros sealed_at = 0;
  Micros next_due = 0;  // Its deadline, or for a stop its own time.
  std::int64_t end_seq = 0;
  bool stops = false;
};

class Closings {
 public:
  explicit Closings(const Folder& folder) : store_(folder.store()) {}

  // From this seal number on, until `visit` returns false.
  void scan(std::int64_t from, const std::function<bool(const ClosingRow&)>& visit);

  // The one with this hash, if a later seal names it.
  std::optional<ClosingRow> with_hash(const Digest& hash);

  // By the key that the store names for it, which is enough to tell damage.
  bool is_authentic(const ClosingRow& closing, const sign::Registry& registry);

  // When that closing seal was made, if its time is one that a person can vouch for.
  std::optional<Micros> time_to_vouch_for(std::int64_t number);

  // Whether an event between these two seals says that the clock was set forward under the running daemon.
  bool tell_of_step_forward(std::int64_t after, std::int64_t before);

  // Sealed or not.
  std::int64_t records_below(std::int64_t end_seq);

  StoreReader reader();

 private:
  void scan_rows(std::int64_t from, std::string_view columns, const std::function<bool(Row&)>& visit);

  ReadOnlyStore store_;
};

}  // namespace ratchetlog
