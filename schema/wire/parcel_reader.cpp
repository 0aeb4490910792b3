#include "schema/wire/parcel_reader.hpp"
#include "schema/store/transactions.hpp"

namespace ratchetlog::wire {

std::optional<Parcel> ParcelReader::first_from(std::int64_t number) {
  const ReadTransaction one_state(store_.database);
  std::optional<SealRow> row = store_.queries.oldest_seal(number);
  if (!row) return std::nullopt;
  Seal& seal = row->seal;
  if (row->sound && period_ != seal.period) {
    const std::optional<PublicKeyFile> key = store_.queries.key_for(seal.period);
    row->sound = key.has_value();
    period_ = key ? std::optional(seal.period) : std::nullopt;
    log_ = key ? key->log() : Digest{};
    key_ = key ? key->identity() : Digest{};
  }
  seal.log = log_;
  seal.key = key_;

  Parcel parcel{{*row}};
  if (!row->sound) return parcel;
  if (seal.extensions.successor) parcel.successor = store_.queries.key_for(seal.next_period());
  if (auto batch = store_.queries.batch(std::move(*row))) parcel.batch = std::move(*batch);
  return parcel;
}

}  // namespace ratchetlog::wire
