#include "schema/log/chain/handover.hpp"

namespace ratchetlog {

Buffer encode_handover(const Seal& closing, Bytes signature) {
  return ByteWriter().counted(closing.body()).bytes(signature).take();
}

bool follow_handover(KeySuccession& keys, const KeyRow& row) {
  ByteReader in(row.handover);
  std::optional<Seal> closing = Seal::from_body(in.counted());
  const LogKeyPtr signer = closing && closing->closes() ? keys.key_for(closing->period) : nullptr;
  return signer && closing->log == signer->log() && closing->key == signer->identity() &&
         signer->authenticate(*closing, in.rest()) && !keys.follow(*closing, *signer, row.file);
}

}  // namespace ratchetlog
