// Seeded histories with snapshots, archives, slices, a mirror, fresh keys, wrong clocks and a thief. Any
// subset of their stores is checked against what really happened. RATCHETLOG_PROPERTY_RUNS asks for more than
// CI runs.
#include <list>

#include "schema/store/untrusted_store.hpp"
#include "tests/unit/incident/long_log.hpp"
#include "tests/unit/mirror/mirror_bench.hpp"

namespace ratchetlog::test {
namespace {

int incident_count() {
  const char* asked = std::getenv("RATCHETLOG_PROPERTY_RUNS");
  return asked != nullptr ? std::stoi(asked) : 6;
}

struct KnownStore {
  enum class Kind { kLive, kSnapshot, kSlice, kArchive, kMirror, kForged };
  enum class Harm { kNone, kAltered, kCut };

  std::filesystem::path path;
  Kind kind;
  Harm harm = Harm::kNone;
};

class History {
 public:
  using Kind = KnownStore::Kind;
  using Harm = KnownStore::Harm;

  explicit History(std::uint64_t seed)
      : random_(seed), log(seed % 2 == 0 ? Layout::kRows : Layout::kPacked, 2 * kHour, seed), mirror(log) {
    log.live(1);
    const int theft = below(30);
    for (int moment = 0; moment < 40; ++moment) {
      if (moment == theft) copy_key();
      live_one_moment();
    }
    move_clock_to(0);
    log.live(1);
    ship();
    last_checkpoint = log.checkpoint();
    below(2) == 0 ? log.stop() : log.crash();
    honest_end = log.checkpoint().seal.end_seq();

    stores.push_back({log.folder.store(), Kind::kLive});
    stores.push_back({mirror.store(), Kind::kMirror});
    for (const auto& archive : log.archives()) stores.push_back({archive, Kind::kArchive});
  }

  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  Micros true_time() const { return log.host.wall() - clock_error_; }

  // As someone without the key, who works on a copy that has the same name.
  KnownStore harmed(const KnownStore& store) {
    const std::filesystem::path copy = copies_.emplace_back() / store.path.filename().string();
    for (const char* suffix : {"", "-wal", "-tail"}) {
      std::error_code absent;
      std::filesystem::copy_file(store.path.string() + suffix, copy.string() + suffix, absent);
    }
    const auto batches = static_cast<int>(ask_store(copy, "SELECT count(*) FROM seals WHERE count > 0"));
    if (batches == 0) return store;
    const std::string batch =
        fmt::format("FROM seals WHERE count > 0 ORDER BY number LIMIT 1 OFFSET {}", below(batches));
    if (below(2) == 0) {
      alter_batch(copy, ask_store(copy, "SELECT first_seq " + batch));
      return {copy, store.kind, Harm::kAltered};
    }
    remove_seals(copy, fmt::format("number >= {}", ask_store(copy, "SELECT number " + batch)));
    return {copy, store.kind, Harm::kCut};
  }

 private:
  void live_one_moment() {
    const std::string name = fmt::format("{}.db", stores.size());
    switch (below(14)) {
      case 0: return restart();
      case 1: return move_clock_to((below(3) - 1) * 5 * kHour);
      case 2: return static_cast<void>(log.rekey("mmm(ed25519)"));
      case 3: return take_fresh_key();
      case 4: return stores.push_back({log.snapshot(name), Kind::kSnapshot});
      case 5: return take_slice(name);
      case 6: return ship();
      case 7:
      case 8: return prune();
      case 9: return log.send_two();
      default: return log.live(1 + below(2));
    }
  }

  void restart() {
    below(2) == 0 ? log.stop() : log.crash();
    log.wait(below(3) * kHour);
    log.start();
  }

  void move_clock_to(Micros error) {
    const bool while_running = below(2) == 0;
    if (!while_running) log.stop();
    log.host.set_wall(log.host.wall() + error - std::exchange(clock_error_, error));
    while_running ? void(log.pacer->do_what_is_due()) : log.start();
  }

  void take_fresh_key() {
    log.take_fresh_key(2 * kHour);
    std::filesystem::copy_file(log.key_files.back(), mirror.keys / log.key_files.back().filename());
  }

  void take_slice(const std::string& name) {
    const std::int64_t end = log.checkpoint().seal.end_seq();
    const std::int64_t first = std::max<std::int64_t>(end - 1 - below(20), 0);
    const CommandResult result =
        log.export_slice(name, fmt::format("--seq {}..{}", first, first + below(20)));
    CAPTURE(result.output);
    REQUIRE(result.exit_code != 1);
    if (result.exit_code == 0) stores.push_back({log.scratch / name, Kind::kSlice});
  }

  void ship() {
    mirror.turn();
    mirror.feed(shipment(log, std::exchange(shipped_, log.checkpoint().seal.number + 1)));
  }

  // A person vouches only for a clock that is right.
  void prune() {
    log.prune(clock_error_ == 0 && below(2) == 0);
    Request asked = log.asking_of({log.folder.store()});
    asked.now = true_time();
    asked.scope.reads_records = false;
    REQUIRE(log.check(asked).outcome() == "intact");
  }

  void copy_key() {
    stolen_period = log.sealer->signer().period();
    thief_.emplace(log, log.image()).live(below(5));
    thief_->send_two();
    thief_->stop();
    stores.push_back({thief_->folder.store(), Kind::kForged});
  }

  std::mt19937_64 random_;
  Micros clock_error_ = 0;
  std::int64_t shipped_ = 0;
  std::optional<LongLog> thief_;
  std::list<ScratchFolder> copies_;

 public:
  LongLog log;
  MirrorBench mirror;
  std::vector<KnownStore> stores;
  Checkpoint last_checkpoint;
  std::int64_t stolen_period = 0;
  std::int64_t honest_end = 0;
};

// Some of a history's stores, one of them harmed perhaps, and what an auditor asks of them.
struct Audit {
  using Kind = KnownStore::Kind;
  using Harm = KnownStore::Harm;

  explicit Audit(History& history) {
    for (const KnownStore& store : history.stores) {
      if (history.below(store.kind == Kind::kForged ? 4 : 2) == 0) stores.push_back(store);
    }
    if (stores.empty()) stores.push_back(history.stores.front());
    KnownStore& chosen = stores[static_cast<std::size_t>(history.below(static_cast<int>(stores.size())))];
    std::swap(chosen, stores.front());
    if (history.below(3) == 0) stores.back() = history.harmed(stores.back());

    Paths paths;
    for (const KnownStore& store : stores) {
      paths.push_back(store.path);
      names += fmt::format("{} ({}, {}) ", store.path.filename().string(), static_cast<int>(store.kind),
                           static_cast<int>(store.harm));
    }
    request = history.log.asking_of(paths);
    request.partial = !has(Kind::kLive);
  }

  bool has(Kind kind) const { return std::ranges::count(stores, kind, &KnownStore::kind) > 0; }
  const KnownStore& harmed() const { return stores.back(); }
  bool is_honest() const { return harmed().harm == Harm::kNone && !has(Kind::kForged); }

  // Whether the seal numbers of the stores leave no gap between them.
  bool is_connected() const {
    std::vector<std::pair<std::int64_t, std::int64_t>> spans;
    spans.reserve(stores.size());
    for (const KnownStore& store : stores) {
      const auto [oldest, newest] = UntrustedStore(store.path).read([](StoreQueries& queries) {
        return std::pair(queries.oldest_seal(), queries.newest_seal());
      });
      // A cut can take every seal of a short store.
      if (oldest && newest) spans.emplace_back(oldest->seal.number, newest->seal.number);
    }
    if (spans.empty()) return true;
    std::ranges::sort(spans);
    std::int64_t reached = spans.front().first;
    return std::ranges::all_of(spans, [&](const auto& span) {
      return span.first <= std::exchange(reached, std::max(reached, span.second)) + 1;
    });
  }

  std::vector<KnownStore> stores;
  std::string names;
  Request request;
};

void require_nothing_honest_is_accused(const Audit& audit, const Checked& checked) {
  if (!audit.is_honest()) return;
  if (audit.has(Audit::Kind::kLive) || audit.is_connected()) REQUIRE(checked.outcome() == "intact");
  for (const Finding& finding : checked.report.findings.list())
    REQUIRE((finding.fault == Fault::kMissing || finding.fault == Fault::kPeriodGap));
  REQUIRE(checked.messages(Trust::kTrusted) == checked.messages());
}

void require_nothing_is_removed_in_silence(const History& history, const Audit& audit,
                                           const Checked& checked) {
  const KnownStore& harmed = audit.harmed();
  // Without the live store the check is partial, and nothing says where a slice or a mirror ended.
  const bool end_is_known =
      !audit.request.partial && harmed.kind != Audit::Kind::kSlice && harmed.kind != Audit::Kind::kMirror;
  if (harmed.harm == Audit::Harm::kAltered || (harmed.harm == Audit::Harm::kCut && end_is_known))
    REQUIRE(checked.report.verdict() == Verdict::kTampered);
  if (checked.report.verdict() != Verdict::kIntact || checked.entries.empty()) return;

  const RowSpan owed = audit.request.partial
                           ? RowSpan{checked.entries.front().seq, checked.entries.back().seq}
                           : RowSpan{0, history.honest_end - 1};
  bool lacks_one = false;
  for (std::int64_t seq = owed.first; seq <= owed.last; ++seq) {
    const auto shown = std::ranges::count(checked.entries, seq, &SeenEntry::seq);
    const auto named = std::ranges::count_if(checked.report.holes,
                                             [&](const Hole& hole) { return hole.records.contains(seq); });
    REQUIRE(shown + named == 1);
    lacks_one = lacks_one || named == 1;
  }
  if (audit.request.partial) return;
  Request of_all = audit.request;
  of_all.records_since = 0;
  REQUIRE(history.log.check(of_all).has(Fault::kMissing) == lacks_one);
}

void require_nothing_forged_is_trusted(const History& history, const Audit& audit, const Checked& checked) {
  if (!audit.has(Audit::Kind::kForged)) return;
  if (audit.has(Audit::Kind::kLive) && audit.harmed().harm == Audit::Harm::kNone)
    REQUIRE_FALSE(trusts_forgery(checked));
  Request asked = audit.request;
  asked.break_in.period = history.stolen_period;
  REQUIRE_FALSE(trusts_forgery(history.log.check(asked)));
  // Across a gap, a checkpoint of a fresh key says nothing of what an older key signed.
  if (!audit.is_connected() && history.log.key_files.size() > 1) return;
  asked = audit.request;
  asked.checkpoints = {history.last_checkpoint};
  REQUIRE_FALSE(trusts_forgery(history.log.check(asked)));
}

void require_commands_agree(const History& history, const Audit& audit, const Checked& checked) {
  const auto verdict = static_cast<int>(checked.report.verdict());
  for (const char* reader : {"verify", "show", "report"})
    REQUIRE(
        history.log.run(reader, audit.request.stores, audit.request.partial ? "--partial" : "").exit_code ==
        verdict);
  if (!audit.request.partial)
    REQUIRE(history.log.run("fleet", audit.request.stores, "--complete").exit_code == verdict);
}

void require_mirror_agrees(History& history) {
  history.log.wait(2 * kMinute);
  history.mirror.turn();
  REQUIRE_THAT(history.mirror.alarms(), !mentions("gap") && !mentions("fork") && !mentions("tampered"));
  REQUIRE(history.log.run("fleet", {history.mirror.store()}).exit_code == 0);
}

void require_archive_check_agrees(History& history, bool is_harmed) {
  LongLog copy(history.log, history.log.image());
  if (is_harmed) {
    copy.start();
    copy.stop();
    alter_batch(copy.folder.store(), copy.number("SELECT max(first_seq) FROM seals WHERE kind = 'messages'"));
  }
  copy.live(24);
  REQUIRE((copy.check_all({copy.folder.store()}).report.verdict() == Verdict::kTampered) == is_harmed);
  if (is_harmed) {
    REQUIRE_THROWS_WITH(copy.prune(), mentions("does not verify"));
  } else {
    REQUIRE_THAT(copy.prune().done, mentions("archived in"));
  }
}

}  // namespace

TEST_CASE("any stores of any history get the verdict that the history deserves") {
  const auto seed = static_cast<std::uint64_t>(GENERATE(range(0, incident_count())));
  CAPTURE(seed);
  History history(seed);
  require_mirror_agrees(history);
  require_archive_check_agrees(history, seed % 4 >= 2);
  for (int round = 0; round < 10; ++round) {
    const Audit audit(history);
    const Checked checked = history.log.check(audit.request);
    CAPTURE(round, audit.names, checked.outcome());
    require_nothing_honest_is_accused(audit, checked);
    require_nothing_is_removed_in_silence(history, audit, checked);
    require_nothing_forged_is_trusted(history, audit, checked);
    if (round < 2) require_commands_agree(history, audit, checked);
  }
}

}  // namespace ratchetlog::test
