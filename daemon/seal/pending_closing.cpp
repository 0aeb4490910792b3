#include "daemon/seal/pending_closing.hpp"

#include "schema/base/error.hpp"
#include "schema/log/format/secret_key.hpp"
#include "schema/log/format/tail.hpp"

namespace ratchetlog {

sign::Secret PendingClosing::encode() const {
  return joined_secret(
      {ByteWriter().counted(seal.encode()).view(), token, next_secret.expose(), successor.expose()});
}

PendingClosing PendingClosing::decode(Bytes encoded) {
  ByteReader in(encoded);
  std::optional<Seal> seal = Seal::decode(in.counted());
  const Digest token = in.digest();
  const Bytes next_secret = in.bytes(kPeriodSecretSize);
  if (in.failed() || !seal || !seal->closes() || seal->extensions.successor.has_value() == in.rest().empty())
    throw Error("damaged secret key: the closing seal that is saved in it is malformed");
  return {std::move(*seal), token, sign::Secret::copy_of(next_secret), sign::Secret::copy_of(in.rest())};
}

}  // namespace ratchetlog
