#include "verifier/inspect/key.hpp"

#include "schema/store/untrusted_store.hpp"
#include "verifier/options/options.hpp"
#include "verifier/output/result.hpp"

namespace ratchetlog {
namespace {

// No seal vouches for a fresh key, so a verifier needs its file too.
void mention_fresh_keys(UntrustedStore& store, std::int64_t after_period) {
  const auto next = [&](StoreQueries& queries) { return queries.key_row_after(after_period); };
  for (auto row = store.read(next); row && row->file.first_period() > after_period; row = store.read(next)) {
    after_period = row->file.first_period();
    if (row->file.is_fresh())
      fmt::print(stderr, "ratchetlog: the log also needs a fresh key; print it with --period {}\n",
                 after_period);
  }
}

}  // namespace

int run_key(const StoredKeyOptions& options) {
  const std::int64_t period = options.period ? read_period("--period", *options.period) : 0;
  UntrustedStore store(options.store);
  store.require_tables();
  const auto key = store.read([&](StoreQueries& queries) { return queries.key_for(period); });
  if (!key) throw Error("{}: its copy of the public key is missing or damaged", options.store);
  if (options.period && key->first_period() > period)
    throw Error("{}: its earliest key signs from period {}", options.store, key->first_period());

  write_result(key->text());
  fmt::print(
      stderr,
      "ratchetlog: this key of log '{}' signs from period {}, and has the fingerprint {}\n"
      "ratchetlog: it is the store's own copy, and whoever replaced the store could have replaced it too; "
      "trust it only if the fingerprint matches one that was kept off the host\n",
      key->name, key->first_period(), key->fingerprint());
  mention_fresh_keys(store, key->first_period());
  return 0;
}

}  // namespace ratchetlog
