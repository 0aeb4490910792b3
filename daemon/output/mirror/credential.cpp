#include "daemon/output/mirror/credential.hpp"

#include <sodium.h>

#include "schema/log/format/events.hpp"
#include "schema/proof/proof.hpp"
#include "schema/store/transactions.hpp"
#include "schema/wire/shipment.hpp"

namespace ratchetlog::output {

ShipCredential::ShipCredential(std::int64_t seals) : next_to_search_(seals) {
  randombytes_buf(secret_.data(), secret_.size());
}

Event ShipCredential::event(const std::string& target) const {
  return {std::string(wire::kCredentialEvent),
          fmt::format("this run proves itself to {} {}", target, wire::credential_statement(secret_))};
}

bool ShipCredential::find_proof(ReadOnlyStore& store) {
  if (!proof_.empty()) return true;
  const std::string statement = wire::credential_statement(secret_);
  const ReadTransaction one_state(store.database);
  while (const std::optional<SealRow> row = store.queries.oldest_seal(next_to_search_)) {
    const auto batch =
        row->sound && row->seal.kind == SealKind::kEvents ? store.queries.batch(*row) : std::nullopt;
    for (const RecordRow& each : batch ? std::span(batch->records) : std::span<const RecordRow>()) {
      if (event_kind_of(each.record) != wire::kCredentialEvent || !each.record.raw.ends_with(statement))
        continue;
      const Proof proof = Proof::of(store.queries, each.seq);
      log_ = proof.seal.log;
      proof_ = proof.encode();
      return true;
    }
    next_to_search_ = row->seal.number + 1;
  }
  return false;
}

}  // namespace ratchetlog::output
