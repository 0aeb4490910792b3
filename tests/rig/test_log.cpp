#include "tests/rig/test_log.hpp"

#include <thread>

#include "daemon/seal/create.hpp"
#include "schema/base/codecs.hpp"
#include "schema/files/load.hpp"
#include "schema/store/open_source.hpp"

namespace ratchetlog::test {

std::string Checked::outcome() const {
  std::string text;
  for (const Finding& finding : report.findings.list()) {
    text += fmt::format("{}{}", text.empty() ? "" : ", ", name_of(finding.fault));
    if (finding.records) text += fmt::format(" {}-{}", finding.records->first, finding.records->last);
  }
  return text.empty() ? std::string(name_of(report.verdict())) : text;
}

bool Checked::has(Fault fault) const {
  return std::ranges::count(report.findings.list(), fault, &Finding::fault) > 0;
}

std::vector<std::string> Checked::messages(std::optional<Trust> trust) const {
  std::vector<std::string> texts;
  for (const SeenEntry& entry : entries) {
    if (entry.kind.empty() && entry.trust == trust.value_or(entry.trust)) texts.push_back(entry.text);
  }
  return texts;
}

std::vector<std::string> Checked::events(std::string_view kind) const {
  std::vector<std::string> texts;
  for (const SeenEntry& entry : entries) {
    if (entry.kind == kind) texts.push_back(entry.text);
  }
  return texts;
}

Record full_record(std::string_view text, Micros received_at, Arena& arena) {
  const std::string raw = fmt::format(" web1 sshd 311 ID7 {}\r\n", text);
  return arena.keep({.received_at = received_at,
                     .transport = Transport::kTcp,
                     .peer = "192.0.2.7:5140",
                     .raw = raw,
                     .full_length = 100'000,
                     .priority = 38,
                     .event_time = received_at ^ 1,
                     .host = {1, 4},
                     .app = {6, 4},
                     .procid = {11, 3},
                     .msgid = {15, 3},
                     .message = {19, static_cast<std::uint32_t>(text.size())},
                     .sd = R"({"a":{"b":"c"}})"});
}

TestLog::TestLog(const Options& options) : host(options.seed) {
  host.set_wall(options.created_at);
  Signer signer({.name = "test.example", .policy = options.policy},
                sign::SigningKey::generate(registry.parse(options.scheme), random_seed(host)));
  first_key_ = signer.public_key();
  create_log(folder, host, std::move(signer), options.layout);
}

TestLog::TestLog(const TestLog& original, const Image& image)
    : host(static_cast<std::uint64_t>(original.host.wall())),
      pace(original.pace),
      sent(original.sent),
      first_key_(original.first_key_) {
  host.set_wall(original.host.wall());
  write_image(folder.path, image);
}

void TestLog::start() {
  let_go();
  lock = FolderLock::take(folder);
  pacer.emplace(sealer.emplace(*lock, host, registry), folder, host, pace).start();
}

void TestLog::stop() {
  pacer->stop();
  let_go();
}

void TestLog::crash() {
  const Image left = image();
  let_go();
  write_image(folder.path, left);
}

void TestLog::let_go() {
  pacer.reset();
  sealer.reset();
  lock.reset();
}

void TestLog::send(const std::vector<std::string>& texts, bool urgent) {
  Batch batch{.urgent = urgent};
  for (const std::string& text : texts) batch.records.push_back(full_record(text, host.wall(), batch.arena));
  while (batch.unsealed() > 0) {
    pacer->do_what_is_due();
    const auto from = texts.begin() + static_cast<std::ptrdiff_t>(batch.sealed);
    pacer->seal_some(batch);
    sent.insert(sent.end(), from, texts.begin() + static_cast<std::ptrdiff_t>(batch.sealed));
  }
  pacer->do_what_is_due();
}

void TestLog::send_numbered(int count) {
  std::vector<std::string> texts;
  while (std::ssize(texts) < count) texts.push_back(fmt::format("message {}", sent.size() + texts.size()));
  send(texts);
}

void TestLog::wait(Micros time) {
  while (time > 0) {
    const Micros nap = pacer ? std::min(time, pacer->do_what_is_due()) : time;
    host.pass(nap);
    time -= nap;
  }
  if (pacer) pacer->do_what_is_due();
}

std::string TestLog::rekey(std::string_view scheme) {
  while (pacer->rekey(registry.parse(scheme)) < 1) std::this_thread::yield();
  return sealer->signer().public_key().fingerprint();
}

std::filesystem::path TestLog::rekey_afresh() {
  let_go();
  return install_fresh_key(FolderLock::take(folder), host, first_key_, first_key_.policy,
                           sign::SigningKey::generate(registry.parse(first_key_.scheme), random_seed(host)));
}

void TestLog::sql(const std::string& statements) const {
  Database database(folder.store(), SQLITE_OPEN_READWRITE, nullptr);
  sqlite3_db_config(database.get(), SQLITE_DBCONFIG_DEFENSIVE, 0, nullptr);
  database.execute("PRAGMA synchronous = OFF;" + statements);
}

std::int64_t TestLog::number(const std::string& query) const {
  return Database(folder.store(), SQLITE_OPEN_READWRITE, nullptr).integer(query);
}

Request TestLog::request() const {
  return {.stores = {folder.store()},
          .open = open_source,
          .keys = {std::make_shared<LogKey>(first_key_, registry)},
          .now = host.wall()};
}

Checked TestLog::check(const Request& request) const {
  std::vector<SeenEntry> entries;
  Report report = verify(request, registry, [&](const Entry& entry) {
    const Record& record = entry.record;
    entries.push_back({entry.seq, entry.period, entry.trust,
                       std::string(record.transport == Transport::kSelf ? record.text(record.msgid) : ""),
                       std::string(record.text(record.message))});
  });
  return {std::move(report), std::move(entries)};
}

Checked TestLog::after(const std::string& statements) const {
  const TestLog copy(*this, image());
  copy.sql(statements);
  return copy.check();
}

Checked TestLog::check_after_break_in(Micros time) const {
  Request asked = request();
  asked.break_in.time = time;
  return check(asked);
}

LogKeyPtr TestLog::load_key(const std::filesystem::path& file) const {
  return std::make_shared<LogKey>(load_public_key(file), registry);
}

Digest TestLog::hash_to_accept(const Checked& checked) {
  const auto finding =
      std::ranges::find(checked.report.findings.list(), Fault::kDiscontinuity, &Finding::fault);
  if (finding == checked.report.findings.list().end())
    throw Error("no discontinuity in: {}", checked.outcome());
  return digest_from_hex(finding->why.substr(finding->why.size() - 2 * sizeof(Digest))).value();
}

}  // namespace ratchetlog::test
