// Seeded, so that a failure repeats. RATCHETLOG_PROPERTY_RUNS asks for more histories than CI runs.
#include "schema/base/calendar.hpp"
#include "schema/base/file_io.hpp"
#include "tests/rig/segments.hpp"
#include "tests/unit/test.hpp"
#include "verifier/index/update.hpp"
#include "verifier/query/search.hpp"

namespace ratchetlog::test {
namespace {

int indexed_history_count() {
  const char* asked = std::getenv("RATCHETLOG_PROPERTY_RUNS");
  return asked != nullptr ? std::stoi(asked) : 8;
}

struct SearchAnswer {
  std::vector<std::string> entries;
  Counts counts;
  Verdict verdict = Verdict::kIntact;
  std::int64_t records_read = 0;
  std::string said;
};

using SearchRun = std::function<void(Search&, const FoundSink&, Counts&)>;

void read_oldest_first(Search& search, const FoundSink& sink, Counts&) { search.oldest_first(sink); }

struct IndexedLog : TestLog {
  using TestLog::TestLog;

  indexing::IndexUpdate update(std::int64_t block_cost) const {
    const LogSet logs({check_options});
    Verification verification(logs.members().front().request, logs.registry());
    return indexing::update_index(index, verification, {.block_cost = block_cost});
  }

  SearchAnswer answer(const Selection& selection, bool uses_index,
                      const SearchRun& run = read_oldest_first) const {
    const LogSet logs({check_options, uses_index ? std::optional(index.string()) : std::nullopt});
    Search search(logs, selection, {.checks_structure = false});
    SearchAnswer found;
    run(
        search,
        [&](const FoundEntry& entry) {
          found.entries.push_back(fmt::format("{} {} {}", entry.seq, name_of(entry.trust), entry.record.raw));
        },
        found.counts);
    SearchOutcome outcome(logs);
    search.report_to(outcome);
    found.verdict = outcome.verdict();
    found.records_read = outcome.reports().at(0).records();
    found.said = outcome.take_text();
    return found;
  }

  std::filesystem::path index = scratch / "index";
  CheckOptions check_options{.stores = {folder.store()}, .keys = {folder.path / "public.key"}, .jobs = 1};
};

// Makes up records, and searches that are likely to match some of them.
class MadeUpText {
 public:
  explicit MadeUpText(std::uint64_t seed) : random_(seed) {}

  std::int64_t below(std::int64_t limit) {
    return static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(limit));
  }

  std::string one_of(const std::vector<std::string>& items) { return items.at(random_() % items.size()); }

  std::string word() {
    switch (below(9)) {
      case 0: return fmt::format("198.51.100.{}", below(30));
      case 1: return fmt::format("deadbeef{:08x}", below(20));
      case 2: return fmt::format("{}{}", std::string(64, 'q'), below(10));
      case 3: return fmt::format("user=u{}", below(20));
      case 4: return std::to_string(70000 + below(40));
      case 5:
        return one_of(
            {"José", "JOS\xc9", "/etc/passwd", "日本語", "2001:db8::7", "a\\tb", "Failed password"});
      default: return fmt::format("{}{}", one_of({"Panic", "panic", "login"}), below(40));
    }
  }

  std::string host() { return one_of({"", "web1", "web1", "WEB1", "web2", "db.example"}); }
  std::string app() { return one_of({"", "sshd", "sshd", "sshd-session", "cron"}); }

  Record record(Micros now, Arena& arena) {
    const std::string host_name = host();
    const std::string app_name = app();
    const std::string message = fmt::format("{} {} {}", word(), word(), word());
    const std::string raw = host_name + app_name + message;
    const std::string peer = one_of({"192.0.2.7:514", "192.0.2.7:514", "[2001:db8::1]:514", "pid=7"});
    const std::string sd = below(5) == 0 ? fmt::format(R"({{"origin":{{"user":"u{}"}}}})", below(20)) : "";
    const auto slice = [](std::size_t start, std::size_t size) {
      return size == 0 ? Slice() : Slice{static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(size)};
    };
    return arena.keep(
        {.received_at = now,
         .transport = below(9) == 0 ? Transport::kUdp : Transport::kTcp,
         .peer = peer,
         .raw = raw,
         .priority = below(4) == 0 ? std::nullopt : std::optional(static_cast<std::uint8_t>(below(24))),
         .event_time = below(4) == 0 ? std::nullopt : std::optional(now - below(3 * kSecond)),
         .host = slice(0, host_name.size()),
         .app = slice(host_name.size(), app_name.size()),
         .message = slice(raw.size() - message.size(), message.size()),
         .sd = sd});
  }

  Selection selection(const std::vector<Micros>& times) {
    const auto window = [&] {
      const Micros one = times.at(random_() % times.size()) - below(2) * below(kSecond);
      const Micros other = times.at(random_() % times.size());
      return RowSpan{std::min(one, other), std::max(one, other)};
    };
    Selection wanted{.time = below(2) == 0 ? TimeKind::kEvent : TimeKind::kReceived};
    FilterOptions& filter = wanted.filter;
    for (auto left = below(3); left > 0; --left) {
      switch (below(16)) {
        case 0: filter.hosts.push_back(one_of({"web1", "web*", "db.example"})); break;
        case 1: filter.apps.push_back(one_of({"sshd", "sshd*", "cron"})); break;
        case 2: filter.excluded_hosts.push_back(host()); break;
        case 3: filter.transports.push_back(one_of({"udp", "self"})); break;
        case 4: filter.priority = one_of({"emerg", "err", "crit..notice"}); break;
        case 5: filter.any_words = {word(), word()}; break;
        case 6: filter.fields.push_back(fmt::format("user{}u{}", one_of({"=", "=", "!="}), below(20))); break;
        case 7: filter.peers.push_back(one_of({"2001:db8::1", "192.0.2.0/24", "192.0.2.7"})); break;
        case 8:
          filter.pattern =
              one_of({"anic1", "beef0000000a", "qqqq3| login7 ", "70012", "Failed password ", "100\\.7"});
          break;
        case 9: filter.excludes.emplace_back("panic"); break;
        case 10: wanted.scope.times = window(); break;
        case 11: wanted.event_times = window(); break;
        case 12: wanted.scope.seqs = {below(100), 100 + below(200)}; break;
        default: filter.words.push_back(word());
      }
    }
    return wanted;
  }

  SearchRun way_to_search(const Selection& selection) {
    if (below(3) == 0) return read_oldest_first;
    if (below(4) == 0)
      return [limit = 1 + below(20)](Search& search, const FoundSink& sink, Counts&) {
        search.last(limit, sink);
      };
    std::vector<CountKey> keys;
    for (auto left = below(3); left > 0; --left) {
      keys.push_back(CountKey::parse(one_of({"host", "app", "sender", "peer", "transport", "facility",
                                             "severity", "log", "second", "hour", "day", "trust"}),
                                     selection));
    }
    return [keys](Search& search, const FoundSink&, Counts& counts) { counts = search.count(keys); };
  }

 private:
  std::mt19937_64 random_;
};

void live_and_index(IndexedLog& log, MadeUpText& text, std::vector<Micros>& times, std::int64_t block_cost) {
  log.start();
  for (int moment = 0; moment < 70; ++moment) {
    switch (text.below(24)) {
      case 0: log.stop(), log.start(); break;
      case 1: log.crash(), log.start(); break;
      case 2: log.pacer->close_period(); break;
      case 3: log.host.set_wall(log.host.wall() + (text.below(21) - 10) * kHour); break;
      case 4: static_cast<void>(log.rekey("mmm(ed25519)")); break;
      case 5: log.wait(text.below(150) * kSecond); break;
      case 6:
      case 7:
      case 8: REQUIRE_FALSE(log.update(block_cost).was_refused); break;
      default:
        log.wait(text.below(kSecond));
        Batch batch;
        for (auto left = 1 + text.below(2) * text.below(12); left > 0; --left)
          batch.records.push_back(text.record(log.host.wall(), batch.arena));
        while (batch.unsealed() > 0) log.pacer->do_what_is_due(), log.pacer->seal_some(batch);
        times.push_back(log.host.wall());
    }
  }
  log.stop();
}

std::string random_damage(const TestLog& log, MadeUpText& text, bool is_packed) {
  const std::int64_t seal = 1 + text.below(log.number("SELECT max(number) FROM seals"));
  const std::string records = is_packed ? "blocks" : "records";
  const std::string row = fmt::format("rowid = (SELECT rowid FROM {} LIMIT 1 OFFSET {})", records,
                                      text.below(log.number("SELECT count(*) FROM " + records)));
  return text.one_of({fmt::format("DELETE FROM {} WHERE {}", records, row),
                      fmt::format("UPDATE {} SET {} WHERE {}", records,
                                  is_packed ? "count = count + 1" : "received_at = 1", row),
                      fmt::format("DELETE FROM seals WHERE number = {}", seal),
                      fmt::format("UPDATE seals SET sealed_at = sealed_at + 1 WHERE number = {}", seal)});
}

}  // namespace

TEST_CASE("every search gives the same records, labels and counts with and without an index") {
  const auto seed = static_cast<std::uint64_t>(GENERATE(range(0, indexed_history_count())));
  CAPTURE(seed);
  MadeUpText text(seed);
  const bool is_packed = seed % 2 == 1;
  const std::int64_t block_cost = std::array{1, 25, 70}.at(seed % 3);
  IndexedLog log({.seed = seed, .layout = is_packed ? Layout::kPacked : Layout::kRows});
  std::vector<Micros> times;
  live_and_index(log, text, times, block_cost);

  const bool is_damaged = seed % 4 == 2 || seed % 8 == 5;
  if (is_damaged) {
    log.sql(random_damage(log, text, is_packed));
    std::filesystem::remove_all(log.index);
  } else if (seed % 4 == 3) {
    const std::int64_t last = log.number("SELECT max(number) FROM seals");
    log.check_options.stores = {log.scratch / "late.seg", log.scratch / "early.seg"};
    log.check_options.partial = true;
    write_file(log.check_options.stores[0], segment_of(log, RowSpan{last / 3, last}), 0600);
    write_file(log.check_options.stores[1], segment_of(log, RowSpan{0, last / 2}), 0600);
  }
  if (is_damaged || seed % 5 == 0) log.update(block_cost);
  if (seed % 6 == 4) log.check_options.compromised_at = {format_instant(times[times.size() / 2])};

  std::int64_t spared = 0;
  for (int attempt = 0; attempt < 24; ++attempt) {
    const Selection selection = text.selection(times);
    const SearchRun run = text.way_to_search(selection);
    const SearchAnswer scanned = log.answer(selection, false, run);
    const SearchAnswer indexed = log.answer(selection, true, run);
    CAPTURE(attempt, scanned.said, indexed.said);
    REQUIRE(indexed.entries == scanned.entries);
    REQUIRE(indexed.counts == scanned.counts);
    // A search of a part of the log need not come near the damage.
    if (!is_damaged || selection.scope.is_whole()) REQUIRE(indexed.verdict == scanned.verdict);
    spared += scanned.records_read - indexed.records_read;
  }
  CHECK(spared > 300);
}

TEST_CASE("of a quiet log only the batch with the match is read, and a change to it is a finding") {
  IndexedLog log;
  log.start();
  for (int line = 0; line < 60; ++line) log.send({line == 30 ? "the needle" : "some hay"});
  log.stop();
  log.update(4200);
  const Selection needle{.filter = {.words = {"needle"}}};
  const SearchAnswer found = log.answer(needle, true);
  CHECK(found.entries.size() == 1);
  CHECK(found.records_read == 1);

  const std::string match = "(SELECT seq FROM records WHERE instr(raw, 'needle'))";
  log.sql(GENERATE_COPY(
      as<std::string>(), "UPDATE records SET raw = replace(raw, 'needle', 'noodle')",
      "DELETE FROM records WHERE seq = " + match,
      "DELETE FROM seals WHERE first_seq = " + match + "; DELETE FROM records WHERE seq = " + match));
  CHECK(log.answer(needle, true).verdict == Verdict::kTampered);
}

TEST_CASE("a match cannot be hidden by signing its seal again") {
  IndexedLog log;
  log.start();
  log.send_numbered(3);
  IndexedLog twin(log, log.image());
  for (IndexedLog* each : {&log, &twin}) {
    each == &twin ? twin.start() : (log.crash(), log.start());
    for (int line = 0; line < 20; ++line) each->send({each == &log && line == 5 ? "the needle" : "some hay"});
    each->stop();
  }
  log.update(12);
  twin.index = log.index;
  const Selection needle{.filter = {.words = {"needle"}}};
  REQUIRE(twin.answer(needle, false).verdict == Verdict::kIntact);
  CHECK(twin.answer(needle, true).verdict == Verdict::kTampered);
  CHECK(twin.update(12).was_refused);

  // With the end put back, only the seals near the match differ from those that were indexed.
  const std::int64_t after =
      log.number("SELECT number + 4 FROM seals, records WHERE first_seq = seq AND instr(raw, 'needle')");
  twin.check_options.stores = {twin.scratch / "early.seg", twin.scratch / "late.seg"};
  twin.check_options.partial = true;
  write_file(twin.check_options.stores[0], segment_of(twin, RowSpan{0, after}), 0600);
  write_file(twin.check_options.stores[1],
             segment_of(log, RowSpan{after + 1, log.number("SELECT max(number) FROM seals")}), 0600);
  CHECK(twin.answer(needle, true).said.find("not the seal that was there") != std::string::npos);
}

TEST_CASE("frequent updates read little, and leave few files") {
  IndexedLog log;
  log.start();
  for (int round = 0; round < 20; ++round) {
    for (int batch = 0; batch < 15; ++batch) log.send_numbered(1);
    CHECK(log.update(5).records_read <= 18);
  }
  const std::filesystem::recursive_directory_iterator files(log.index);
  CHECK(std::distance(begin(files), end(files)) <= 8);
  const indexing::IndexUpdate again = log.update(5);
  CHECK(again.records_read == 0);
  CHECK(again.records_covered == log.number("SELECT sum(count) FROM seals"));
  CHECK(log.answer({.filter = {.words = {"message 17"}}}, true).entries.size() == 1);
}

}  // namespace ratchetlog::test
