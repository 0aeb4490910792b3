#include "verifier/export/export.hpp"

#include <map>
#include <ratchetlog/sign/error.hpp>

#include "schema/base/escape.hpp"
#include "schema/base/new_file.hpp"
#include "schema/cli/progress_bar.hpp"
#include "schema/store/open_source.hpp"
#include "schema/store/slice/copy.hpp"
#include "verifier/export/selection.hpp"
#include "verifier/output/result.hpp"
#include "verifier/output/summary.hpp"

namespace ratchetlog {
namespace {

using Sources = std::vector<std::unique_ptr<LogSource>>;

class SourceStores {
 public:
  explicit SourceStores(const std::vector<std::string>& arguments) : paths_(expand_folders(arguments)) {
    open();
  }

  const std::vector<std::filesystem::path>& paths() const { return paths_; }

  const Sources& open() {
    if (!stores_.empty()) return stores_;
    for (const auto& path : paths_) stores_.emplace_back(open_source(path, &limit_))->require_tables();
    return stores_;
  }

  // For as long as the verifier has them open: closing a live store drops all of a process's locks on it.
  void close() { stores_.clear(); }

 private:
  std::vector<std::filesystem::path> paths_;
  OpenStores limit_;
  Sources stores_;
};

std::vector<std::optional<std::int64_t>> oldest_records(const Sources& stores) {
  std::vector<std::optional<std::int64_t>> oldest(stores.size());
  std::ranges::transform(stores, oldest.begin(), [](const auto& each) {
    return each->read([](LogQueries& store) { return store.first_seq(); });
  });
  return oldest;
}

// What the stores say of themselves. None of it is authenticated.
struct StoreClaims {
  RowSpan seals{kMaxOrdinal, 0};
  std::int64_t pruned_before = 0;
  std::map<Digest, PublicKeyFile> unnamed_keys;  // Those that no seal vouches for: the first, and fresh ones.
  std::set<std::string> schemes;

  void add(LogSource& source, const LogSource& first) {
    const std::string name = source.path().string();
    source.run([&](LogQueries& store) {
      const std::optional<SealRow> oldest = store.oldest_seal();
      const std::optional<SealRow> newest = store.newest_seal();
      if (!oldest || !newest) throw DamagedSlice("{} holds no seal", name);
      if (!newest->sound) throw DamagedSlice("the last seal of {} is malformed", name);
      seals = {std::min(seals.first, oldest->seal.number), std::max(seals.last, newest->seal.number)};
      pruned_before = std::max(pruned_before, newest->seal.extensions.pruned_before.value_or(0));

      std::optional<KeyRow> key = store.key_row_for(0);
      if (!key || !key->handover.empty()) throw DamagedSlice("{} has lost its keys", name);
      if (!unnamed_keys.empty() && unnamed_keys.begin()->second.log() != key->file.log())
        throw Error("{} and {} are of different logs", first.path().string(), name);
      for (; key; key = store.key_row_after(key->file.first_period())) {
        schemes.insert(key->file.scheme);
        if (key->handover.empty()) unnamed_keys.emplace(key->file.identity(), key->file);
      }
    });
    source.release_idle_readers();
  }
};

// Keys that were given, or else the stores' own. Those expose any change but one that replaces them too.
std::vector<LogKeyPtr> keys_for_export(const ExportOptions& options, const StoreClaims& claims,
                                       const sign::Registry& registry) {
  std::vector<LogKeyPtr> keys;
  keys.reserve(std::max(options.check.keys.size(), claims.unnamed_keys.size()));
  for (const std::string& path : options.check.keys) keys.push_back(load_key(path, registry));
  if (!keys.empty()) return keys;
  try {
    for (const std::string& scheme : claims.schemes) registry.parse(scheme);
    for (const auto& each : claims.unnamed_keys)
      keys.push_back(std::make_shared<LogKey>(each.second, registry));
  } catch (const sign::Error& error) {
    fmt::print(stderr, "ratchetlog: not checked: signatures, as {}; see --plugin\n", printable(error.what()));
    keys.clear();
    for (const auto& each : claims.unnamed_keys)
      keys.push_back(std::make_shared<LogKey>(each.second, LogKey::AnySignature()));
  }
  return keys;
}

// Redactions, prunes and discontinuities are copied as they are, for the reader to judge with his own keys.
void check_export(Request request, const std::filesystem::path& out, const sign::Registry& registry) {
  request.stores = {out};
  request.scope.reads_records = false;  // Copying has hashed them.
  const Report report = verify(request, registry);
  for (const Finding& finding : report.findings.list()) {
    if (finding.fault != Fault::kBadPrune) throw DamagedSlice("{}", finding.message());
  }
}

std::string write_export(SourceStores& stores, const ExportOptions& options, const Scope& scope,
                         Layout layout, const std::filesystem::path& out) {
  StoreClaims claims;
  for (const auto& each : stores.open()) claims.add(*each, *stores.open().front());
  const sign::Registry registry = registry_of(options.check);
  Request request{.stores = stores.paths(),
                  .open = open_source,
                  .keys = keys_for_export(options, claims, registry),
                  .partial = true,
                  .accepts_discontinuities = true,
                  .now = Clock().wall(),
                  .jobs = usable_cores()};
  request.accepted = accepted_seals_of(options.check);
  stores.close();
  const ExportSelection selection =
      select_seals(request, scope, claims.seals, claims.pruned_before, registry);

  std::vector<StoreReader> readers;
  for (const auto& each : stores.open())
    readers.emplace_back([&each](const auto& query) { each->run(query); });
  const std::int64_t first_seq = selection.seqs.first;
  ProgressBar progress(selection.seqs.last + 1 - first_seq, "records", std::chrono::milliseconds(300));
  Tally copied;
  const auto on_copied = [&](const Seal& seal) {
    if (copied.count == 0) copied.seqs.first = seal.first_seq;
    copied.count += seal.count;
    copied.seqs.last = seal.end_seq() - 1;
    progress.update(static_cast<std::uint64_t>(seal.end_seq() - first_seq),
                    static_cast<std::uint64_t>(copied.count));
  };
  copy_slice(readers, {selection.seals, selection.unbroken_from, layout, on_copied}, out);
  check_export(std::move(request), out, registry);
  for (const Hole& hole : selection.holes)
    fmt::print(stderr, "ratchetlog: absent: {}\n", hole_sentence(hole));
  return copied.count == 0 ? "closing seals and no record" : describe("record", copied.seqs);
}

}  // namespace

int run_export(const ExportOptions& options) {
  const Scope scope = scope_of(options.range);
  SourceStores stores(options.check.stores);
  const Layout layout = options.layout
                            ? layout_named(*options.layout)
                            : stores.open().front()->read([](LogQueries& store) { return store.layout(); });
  NewFile out(options.out);
  const auto oldest_at_start = oldest_records(stores.open());
  try {
    const std::string content = write_export(stores, options, scope, layout, out.draft());
    out.publish();
    write_result(
        fmt::format("Wrote {} to {}. It holds no proof of the log's end, so verify it with --partial.\n",
                    content, printable(options.out)));
    return 0;
  } catch (const DamagedSlice& damage) {
    if (oldest_records(stores.open()) != oldest_at_start)
      throw Error("the store was pruned meanwhile; try again");
    fmt::print(stderr,
               "ratchetlog: nothing was written, as {}; run 'ratchetlog verify', and export around the "
               "damage or copy the files\n",
               printable(damage.what()));
    return static_cast<int>(Verdict::kTampered);
  }
}

}  // namespace ratchetlog
