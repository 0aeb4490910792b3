// The hosts of a fleet and its mirrors are never upgraded at the same moment.
#include "tests/unit/mirror/mirror_bench.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

const std::filesystem::path kShipped = RATCHETLOG_SOURCE_DIR "/tests/golden/format-1/shipped";

}  // namespace

TEST_CASE("a mirror stores all that a host of release 1.0.0 shipped") {
  Messages pieces;
  while (std::filesystem::exists(kShipped / fmt::format("pieces/{:02}", pieces.size())))
    pieces.push_back(
        to_buffer(bytes_of(file_content(kShipped / fmt::format("pieces/{:02}", pieces.size())))));
  TestLog unused;
  MirrorBench bench(unused);
  std::filesystem::copy_file(kShipped / "keys/shipped.key", bench.keys / "host.key",
                             std::filesystem::copy_options::overwrite_existing);
  bench.restart();
  bench.feed(pieces);

  Request request = unused.request();
  request.stores = {bench.store()};
  request.keys = {unused.load_key(bench.keys / "host.key")};
  request.partial = true;
  const Checked checked = unused.check(request);
  CHECK(checked.outcome() == "intact");
  CHECK(checked.report.newest.value().text() == file_content(kShipped / "last.checkpoint"));
  CHECK(bench.reader->core().counts().seals == checked.report.newest.value().seal.number + 1);
}

TEST_CASE("a mirror says once that pieces are of a newer format, and goes on") {
  TestLog log;
  MirrorBench bench(log);
  bench.feed(Messages(2, to_buffer(bytes_of("ratchetlog piece 2\nand the rest"))));
  CHECK(bench.refused(mirror::Refusal::kNewerFormat) == 2);
  CHECK(
      bench.said ==
      "passing over messages: piece format 2 is newer than this version reads; upgrade ratchetlog, and then "
      "run 'reship' on their host\n");
  bench.feed(shipment(log));
  CHECK(bench.check().outcome() == "intact");
}

}  // namespace ratchetlog::test
