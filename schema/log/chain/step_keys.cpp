#include "schema/log/chain/step_keys.hpp"

#include <sodium.h>

namespace ratchetlog {
namespace {

bool is_signature(Bytes signature, Bytes message, const StepPublicKey& key) {
  return signature.size() == crypto_sign_BYTES &&
         crypto_sign_verify_detached(signature.data(), message.data(), message.size(), key.data()) == 0;
}

}  // namespace

bool may_omit_step_link(const Seal& seal) {
  return seal.closes() && !seal.stops() && !seal.keeps_frontier && seal.number % kSealsPerStepLink != 0 &&
         !seal.extensions.discontinuity && !seal.extensions.successor;
}

Buffer step_link_message(Seal seal) {
  seal.extensions.step.signature.reset();
  return ByteWriter().bytes(bytes_of("ratchetlog step 1\n")).bytes(seal.hash()).take();
}

Buffer idle_closing_message(Seal seal) {
  seal.tail = {};
  return ByteWriter().bytes(bytes_of("ratchetlog idle 1\n")).bytes(seal.hash()).take();
}

bool is_step_signed(const Seal& seal, const StepPublicKey& key) {
  const std::optional<StepSignature>& signature = seal.extensions.step.signature;
  return signature && is_signature(*signature, step_link_message(seal), key);
}

bool proves_idle_closing(const Seal& seal, const StepPublicKey& key, const Digest& token,
                         Bytes period_secret) {
  Buffer signature = ByteWriter().bytes(token).bytes(period_secret).take();
  const bool holds = is_signature(signature, idle_closing_message(seal), key);
  sodium_memzero(signature.data(), signature.size());
  return holds;
}

}  // namespace ratchetlog
