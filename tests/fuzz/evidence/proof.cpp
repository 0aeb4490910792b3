// The input is a list of bytes to change in an honest proof. No other may hold.
#include "schema/proof/proof.hpp"

#include <cstdlib>

#include "schema/store/untrusted_store.hpp"
#include "tests/rig/sample_log.hpp"

using namespace ratchetlog;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const test::SampleLog log({.scheme = "isum(ed25519,2)"});
  static const Request request = log.request();
  static const Buffer original = UntrustedStore(log.folder.store()).read([](StoreQueries& store) {
    return Proof::of(store, 16).encode();
  });

  Buffer changed = original;
  for (ByteReader changes({data, size}); changes.rest().size() >= 3;) {
    const std::size_t offset = changes.integer<std::uint16_t>() % changed.size();
    changed[offset] = changes.integer<std::uint8_t>();
  }
  const auto proof = Proof::decode(changed);
  const bool holds = proof && check_proof(*proof, request.keys, log.registry).refusal.empty();
  if (holds != (changed == original)) std::abort();
  static_cast<void>(Redaction::decode({data, size}));
  return 0;
}
