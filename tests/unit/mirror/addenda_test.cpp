// Attestations and redactions that reach a mirror after their seals.
#include "schema/base/saved_text.hpp"
#include "schema/log/attest/note.hpp"
#include "schema/store/read_only_store.hpp"
#include "schema/store/removal.hpp"
#include "tests/rig/officer.hpp"
#include "tests/unit/mirror/direct_feed.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

std::string cosignature_line(const std::string& witness, std::uint8_t filler = 1) {
  return SignatureLine{witness, 7, Buffer(72, filler)}.text();
}

bool any_file_has(const std::filesystem::path& folder, std::string_view text) {
  const auto has_it = [&](const std::filesystem::directory_entry& file) {
    return file.is_regular_file() && read_small_file(file, 1 << 24).find(text) != std::string::npos;
  };
  return std::ranges::any_of(std::filesystem::recursive_directory_iterator(folder), has_it);
}

TEST_CASE("a mirror redacts a record only on the order of the officer whom its key pins") {
  // zstd leaves so short and varied a text as it is.
  const std::string secret = "Qz7#kW2@vX9!pL4";
  const Officer officer;
  TestLog log({.policy = {.officer = officer.key}});
  log.start();
  const std::int64_t seq = log.sealer->head().next.seq;
  log.send({secret});
  log.send({"kept"});
  log.stop();
  DirectFeed feed(log);
  feed.ship();
  REQUIRE(any_file_has(feed.options.out, secret));
  const Digest identity = feed.watched().identity;
  const Redaction order = officer.order(log, seq);

  Redaction moved = order;
  ++moved.seq;
  feed.send({identity, moved});
  feed.send({identity, Officer(2).order(log, seq)});
  CHECK(feed.refused(mirror::Refusal::kForged) == 2);
  feed.send({identity, officer.order(log, 0)});  // An event.
  CHECK(feed.refused(mirror::Refusal::kAltered) == 1);
  CHECK(feed.refused_addenda == 3);
  CHECK(feed.check().report.redacted == 0);

  {
    StoreWriter store(log.folder.store(), nullptr);
    REQUIRE(redact(store, order, log.request().keys[0]->file()));
  }
  SECTION("as an addendum, from anyone") {
    const std::int64_t number = ReadOnlyStore(feed.store()).queries.seal_reaching(seq).value();
    feed.send(wire::addenda_of(DirectFeed::reader_of(log).first_from(number).value(), {}).at(0), false);
  }
  SECTION("with its seal, shipped again") { feed.ship(log, 0); }
  feed.send({identity, order});
  CHECK(feed.core->counts().redactions == 1);
  CHECK_FALSE(any_file_has(feed.options.out, secret));
  const Checked checked = feed.check();
  CHECK(checked.outcome() == "intact");
  CHECK(checked.report.redacted == 1);
  CHECK(checked.messages().back() == "kept");
}

TEST_CASE("a mirror takes attestations only from the host, and no later ones displace them") {
  TestLog log;
  log.start();
  const std::int64_t closing = log.sealer->head().next.number - 1;
  const std::string good = cosignature_line("witness.example");
  log.send({"one"});
  DirectFeed feed(log);
  feed.ship();
  const auto kept = [&] {
    return std::string(text_of(ReadOnlyStore(feed.store()).queries.attestations(closing)));
  };
  wire::Addendum addendum =
      wire::addenda_of(DirectFeed::reader_of(log).first_from(closing).value(), bytes_of(good)).at(0);
  auto& attested = std::get<wire::SealAttestations>(addendum.content);

  feed.send(addendum, false);
  attested.hash[0] ^= 1;
  feed.send(addendum);
  attested.hash[0] ^= 1;
  CHECK(feed.refused(mirror::Refusal::kStray) == 2);
  CHECK(kept().empty());
  feed.send(addendum);
  CHECK(kept() == good);

  for (const std::string& junk :
       {cosignature_line("witness.example", 2), cosignature_line("rfc3161").substr(1),
        SignatureLine{"rfc3161", 0, Buffer(900, 1)}.text(), SignatureLine{"other", 0, Buffer(900, 1)}.text(),
        std::string()}) {
    attested.lines = junk;
    feed.send(addendum);
    CHECK(kept() == good);
  }
  for (int flood = 0; flood < 3; ++flood) {
    attested.lines.clear();
    for (int each = 0; each < 90; ++each)
      attested.lines += cosignature_line(fmt::format("w{}-{}", flood, each));
    feed.send(addendum);
  }
  CHECK(kept().starts_with(good));
  CHECK(SignatureLine::parse_all(kept()).value().size() == SignatureLine::kMaxPerNote);
  CHECK(feed.check().outcome() == "intact");
}

}  // namespace
}  // namespace ratchetlog::test
