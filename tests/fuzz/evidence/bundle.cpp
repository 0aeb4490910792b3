// The input is a list of bytes to change in an honest bundle, and no other may hold. It is also read as one.
#include <cstdlib>

#include "schema/proof/bundle_check.hpp"
#include "schema/proof/proof.hpp"
#include "schema/store/untrusted_store.hpp"
#include "tests/rig/sample_log.hpp"

using namespace ratchetlog;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const test::SampleLog log({.scheme = "isum(ed25519,2)"});
  static const Request request = log.request();
  static const Buffer original = UntrustedStore(log.folder.store()).read([](StoreQueries& store) {
    Bundle::Log bundled;
    for (const std::int64_t seq : {0, 16}) {
      const Proof proof = Proof::of(store, seq);
      bundled.successors = proof.lineage;
      bundled.batches.push_back({proof.seal,
                                 proof.signature,
                                 {{proof.nodes_before, seq, proof.salt, proof.record}},
                                 proof.nodes_after});
    }
    return Bundle{.logs = {bundled}}.encode();
  });
  const auto holds = [](Bytes encoded) {
    const auto bundle = Bundle::decode(encoded);
    return bundle && check_bundle(*bundle, request.keys, log.registry).refusal.empty();
  };

  Buffer changed = original;
  for (ByteReader changes({data, size}); changes.rest().size() >= 3;) {
    const std::size_t offset = changes.integer<std::uint16_t>() % changed.size();
    changed[offset] = changes.integer<std::uint8_t>();
  }
  if (holds(changed) != (changed == original)) std::abort();
  static_cast<void>(holds({data, size}));
  return 0;
}
