// The mirror's core by itself, fed whole parcels with no topic, partition or offset.
#include "daemon/mirror/mirror.hpp"
#include "schema/wire/parcel_reader.hpp"
#include "tests/rig/test_log.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

struct PlainFeed final : mirror::Feed {
  std::optional<mirror::Coverage> coverage_of(const Digest& /*log*/) const override {
    return mirror::Coverage();
  }
  void note_unwritten(const Digest& /*log*/, const mirror::Arrival& arrival) override {
    unwritten.push_back(std::any_cast<std::int64_t>(arrival.origin));
  }
  bool has_unwritten(const Digest& /*log*/) const override { return !unwritten.empty(); }
  void bring_again(const Digest& /*log*/) override { unwritten.clear(); }

  std::vector<std::int64_t> unwritten;
};

TEST_CASE("any feed can fill a mirror, and is told which parcels to bring again") {
  TestLog log;
  log.start();
  log.send_numbered(5);
  const std::int64_t seals = log.sealer->head().next.number;
  const ScratchFolder scratch;
  std::filesystem::create_directory(scratch / "keys");
  std::filesystem::copy_file(log.folder.public_key(), scratch / "keys/host.key");
  PlainFeed feed;
  mirror::Mirror core({.keys = scratch / "keys", .out = scratch / "out", .warn = [](const std::string&) {}},
                      log.registry, log.host, feed);
  const auto bring_all = [&] {
    wire::ParcelReader reader(log.folder.store(), log.host.sqlite_vfs());
    for (std::int64_t number = 0; number < seals; ++number) {
      const wire::Parcel parcel = reader.first_from(number).value();
      mirror::Arrival arrival{.origin = number};
      REQUIRE(core.authenticate(arrival, parcel.seal(), parcel.batch.row.signature) ==
              mirror::Mirror::Authentication::kAuthentic);
      core.add(std::move(arrival), parcel.pack_contents());
    }
    core.flush();
  };

  const mirror::WatchedLog& watched = core.logs().begin()->second;
  const std::filesystem::path store = scratch / "out" / (watched.file_stem + ".db");
  std::filesystem::create_directory(store);
  bring_all();
  CHECK(std::ssize(feed.unwritten) == seals);
  CHECK(core.counts().seals == 0);

  std::filesystem::remove(store);
  log.host.pass(2 * kSecond);
  core.retry_failed_stores();
  CHECK(feed.unwritten.empty());
  bring_all();
  CHECK(core.counts().seals == seals);
  CHECK_FALSE(watched.stall);
}

}  // namespace
}  // namespace ratchetlog::test
