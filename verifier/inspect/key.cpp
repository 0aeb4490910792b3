#include "verifier/inspect/key.hpp"

#include <map>

#include "schema/store/open_source.hpp"
#include "verifier/options/options.hpp"
#include "verifier/output/result.hpp"

namespace ratchetlog {
namespace {

// What the stores claim, by first period. A slice has only the keys that lead to its own seals.
std::map<std::int64_t, PublicKeyFile> keys_named_in(const std::string& argument) {
  std::map<std::int64_t, PublicKeyFile> keys;
  for (const std::filesystem::path& file : expand_folders({&argument, 1})) {
    const auto source = open_source(file);
    source->require_tables();
    source->run([&](LogQueries& store) {
      for (auto row = store.key_row_for(0); row; row = store.key_row_after(row->file.first_period())) {
        const PublicKeyFile& known = keys.try_emplace(row->file.first_period(), row->file).first->second;
        if (known.identity() != row->file.identity() || known.log() != keys.begin()->second.log())
          throw Error("{}: names other keys than the stores beside it; give one store", file.string());
      }
    });
  }
  if (keys.empty()) throw Error("{}: its copy of the public key is missing or damaged", argument);
  return keys;
}

}  // namespace

int run_key(const StoredKeyOptions& options) {
  const std::optional<std::int64_t> period =
      options.period ? std::optional(read_period("--period", *options.period)) : std::nullopt;
  const std::map<std::int64_t, PublicKeyFile> keys = keys_named_in(options.store);
  const std::int64_t earliest = keys.begin()->first;
  if (period.value_or(earliest) < earliest)
    throw Error("{}: its earliest key signs from period {}", options.store, earliest);
  auto later = keys.upper_bound(period.value_or(earliest));
  const PublicKeyFile& key = std::prev(later)->second;

  write_result(key.text());
  fmt::print(
      stderr,
      "ratchetlog: this key of log '{}' signs from period {}, and has the fingerprint {}\n"
      "ratchetlog: it is the store's own copy, and whoever replaced the store could have replaced it too; "
      "trust it only if the fingerprint matches one that was kept off the host\n",
      key.name, key.first_period(), key.fingerprint());
  // No seal vouches for a fresh key, so a verifier needs its file too.
  for (; later != keys.end(); ++later) {
    if (later->second.is_fresh())
      fmt::print(stderr, "ratchetlog: the log also needs a fresh key; print it with --period {}\n",
                 later->first);
  }
  return 0;
}

}  // namespace ratchetlog
