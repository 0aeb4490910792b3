// What someone can do who may read and write the topic, and has no key.

#include "schema/base/codecs.hpp"
#include "tests/rig/officer.hpp"
#include "tests/unit/mirror/mirror_bench.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

Buffer flipped(Buffer message, std::size_t at) {
  message.at(at) ^= 0x04;
  return message;
}

void send_noise(TestLog& log, int count) {
  std::vector<std::string> texts;
  while (std::ssize(texts) < count) texts.push_back(to_hex(log.host.random_digest()));
  log.send(texts);
}

TEST_CASE("no altered or cut copy of a message spoils a mirror, even if it comes first") {
  TestLog log;
  MirrorBench bench(log);
  log.start();
  log.send_numbered(3);
  log.rekey("mmm(ed25519)");
  log.send_numbered(1);
  log.stop();
  for (const Buffer& message : shipment(log)) {
    Messages junk;
    for (std::size_t at = 0; at < message.size(); ++at) {
      // Each byte of a signature costs as much to check, and shows as little.
      if (at % 7 != 0 && at > 400 && at + 500 < message.size()) continue;
      junk.push_back(flipped(message, at));
      if (at % 16 == 0) junk.emplace_back(message.begin(), message.begin() + static_cast<std::ptrdiff_t>(at));
    }
    bench.write(junk);
    bench.write({message});
  }
  bench.turn();
  log.wait(2 * kMinute);
  bench.turn();

  CHECK(bench.said.find("alarm") == std::string::npos);
  CHECK(bench.check().outcome() == "intact");
  CHECK(bench.check().entries == log.check().entries);
  for (const auto why : {mirror::Refusal::kMalformed, mirror::Refusal::kUnknownKey, mirror::Refusal::kForged,
                         mirror::Refusal::kAltered}) {
    CHECK(bench.refused(why) > 0);
  }
}

TEST_CASE("the junk under a copied seal is unpacked only if the mirror lacks that seal") {
  TestLog log;
  MirrorBench bench(log);
  log.start();
  log.send_numbered(3);
  log.send_numbered(3);
  const std::int64_t last = log.sealer->head().next.number - 1;
  const Buffer honest = shipment(log, last).at(0);
  const Buffer junk(honest.begin(), honest.end() - 1);

  bench.feed(shipment(log, 0, last - 1));
  bench.feed({junk});
  CHECK(bench.refused(mirror::Refusal::kAltered) == 1);
  bench.feed(shipment(log, last - 1));
  bench.feed({junk});
  CHECK(bench.refused(mirror::Refusal::kAltered) == 1);
  CHECK(bench.refused(mirror::Refusal::kDuplicate) == 1);
  CHECK(bench.check().messages() == log.sent);
}

TEST_CASE("records that are still packed count against the buffer with all that they could become") {
  TestLog log;
  MirrorBench bench(log);
  log.start();
  log.send_numbered(3);
  bench.feed(shipment(log));
  Buffer copy = shipment(log).back();
  copy.resize(copy.size() + (300 << 10));
  bench.reader->take(0, 100, copy);
  CHECK(bench.reader->core().is_full());
}

TEST_CASE("junk between the pieces of a parcel does not keep it out") {
  TestLog log;
  MirrorBench bench(log);
  log.start();
  send_noise(log, 500);
  const Messages pieces = shipment(log, 0, kMaxOrdinal, 4000);
  for (const Buffer& piece : pieces) {
    CHECK(piece.size() <= 4000);
    bench.write({piece, flipped(piece, piece.size() - 1), flipped(piece, 20), piece, pieces.back()});
  }
  bench.turn();
  CHECK(bench.refused(mirror::Refusal::kStray) > 0);
  CHECK(bench.check().messages() == log.sent);
}

TEST_CASE("a flood of copied openings takes bounded memory, and never the host's place") {
  TestLog log;
  log.start();
  send_noise(log, 200);
  const Messages pieces = shipment(log, log.sealer->head().next.number - 1, kMaxOrdinal, 5000);
  REQUIRE(pieces.size() == 2);
  const wire::Piece opening = wire::Piece::decode(pieces[0]).value();

  kafka::Assembler assembler(1 << 20);
  assembler.begin({{.offset = 7}, {.in_turn = true}, Buffer(100), *opening.next});
  for (std::int64_t offset = 8; offset < 500; ++offset) {
    assembler.begin({{.offset = offset}, {}, Buffer(100'000), *opening.next});
    REQUIRE(assembler.bytes() <= 1 << 20);
  }
  const auto done = assembler.add(0, pieces[1], wire::Piece::decode(pieces[1]).value());
  CHECK(done.value().front().first.offset == 7);
  CHECK(assembler.bytes() == 0);
}

TEST_CASE("a seal that is public before its turn does not let a flood push out the host's backlog") {
  TestLog log;
  MirrorBench bench(log);
  log.start();
  bench.feed(shipment(log));
  const std::int64_t backlog = log.sealer->head().next.number;
  send_noise(log, 200);
  log.stop();
  const Messages pieces = shipment(log, backlog, kMaxOrdinal, 5000);
  const Buffer endless_opening = flipped(pieces.back(), 20);

  bench.feed({pieces.back()});
  bench.write({endless_opening, pieces.front()});
  bench.write(Messages(2100, endless_opening));
  bench.feed({pieces.begin() + 1, pieces.end()});
  CHECK(bench.check().messages() == log.sent);
}

TEST_CASE("seals by an unknown key do not have the topic read again for each new key") {
  TestLog log;
  TestLog unknown_key({.seed = 2});
  TestLog newcomer({.seed = 3});
  MirrorBench bench(log);
  bench.feed(shipment(unknown_key));
  bench.feed(shipment(log));
  bench.feed(shipment(newcomer));
  std::filesystem::copy_file(newcomer.folder.public_key(), bench.keys / "newcomer.key");
  bench.turn();
  bench.turn();
  CHECK(bench.reader->core().counts().seals == std::ssize(shipment(log)) + std::ssize(shipment(newcomer)));
  CHECK(bench.refused(mirror::Refusal::kDuplicate) == 0);
}

TEST_CASE("a seal that is copied to another partition opens no gap") {
  TestLog log;
  MirrorBench bench(log);
  log.start();
  log.send_numbered(1);
  log.send_numbered(1);
  log.stop();
  const Messages all = shipment(log);
  bench.feed({all.back()}, 1);
  bench.feed({all[0], all[1], all.back()}, 1);
  log.wait(2 * kMinute);
  bench.turn();
  CHECK(bench.refused(mirror::Refusal::kMisplaced) == 2);
  CHECK(bench.said.empty());
  bench.feed(all);
  CHECK(bench.check().entries == log.check().entries);
}

TEST_CASE("a redacted batch is mirrored only on the pinned officer's order") {
  const Officer officer;
  TestLog log({.policy = {.officer = officer.key}});
  MirrorBench bench(log);
  log.start();
  log.send({"before", "private", "after"});
  const std::int64_t number = log.sealer->head().next.number - 1;
  bench.feed(shipment(log, 0, number));

  wire::Parcel parcel =
      wire::ParcelReader(log.folder.store(), log.host.sqlite_vfs()).first_from(number).value();
  SealedBatch& batch = parcel.batch;
  const std::int64_t seq = batch.records[1].seq;
  batch.row.attachments.salts = batch.salts();
  std::fill_n(batch.row.attachments.salts.begin() + 16, 16, 0);
  batch.row.attachments.seed.reset();
  batch.records.erase(batch.records.begin() + 1);
  batch.redactions = {Officer(2).order(log, seq)};
  bench.feed(wire::cut_into_pieces(parcel, 1 << 20));
  CHECK(bench.refused(mirror::Refusal::kAltered) == 1);

  batch.redactions = {officer.order(log, seq)};
  bench.feed(wire::cut_into_pieces(parcel, 1 << 20));
  CHECK(bench.check().outcome() == "intact");
  CHECK(bench.check().report.redacted == 1);
}

TEST_CASE("a log's name chooses no path") {
  for (const char* name : {"../../etc/passwd", "/", ".mirror", "-rf", "a\\b:c*"}) {
    const std::string file_stem = mirror::file_stem_of({.name = name});
    CHECK(file_stem.find_first_of("/\\:*") == std::string::npos);
    CHECK(file_stem.find_first_of(".-") > 0);
  }
  CHECK(mirror::file_stem_of({.name = "a/b"}) != mirror::file_stem_of({.name = "a_b"}));
  CHECK(mirror::file_stem_of({.name = std::string(200, 'x')}).size() < 128);
}

}  // namespace
}  // namespace ratchetlog::test
