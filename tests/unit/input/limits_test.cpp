#include <list>

#include "tests/unit/input/rig.hpp"

namespace ratchetlog::test {
namespace {

TEST_CASE("a long message is cut and marked, on every transport") {
  const ScratchFolder folder;
  Rig rig({"udp://127.0.0.1:0", "unix://" + (folder / "s").string(), "tcp://127.0.0.1:0"},
          {"input.max_message=100"});
  for (const std::string& url : rig.inputs->listening()) Sender(url).send(std::string(5000, 'x'));
  rig.run_until([&] { return rig.sink.records.size() == 3; });
  for (const auto& record : rig.sink.records) {
    CHECK(record.raw == std::string(100, 'x'));
    CHECK(record.full_length == 5000);
  }
}

TEST_CASE("a connection past the limit is closed at once, and counted") {
  const auto limit =
      GENERATE(std::pair("input.max_connections=2", "too many connections"),
               std::pair("input.max_connections_per_host=2", "too many connections from one host"));
  Rig rig({"tcp://127.0.0.1:0"}, {limit.first});
  Sender first(rig.url());
  const Sender second(rig.url());
  Sender third(rig.url());
  Sender fourth(rig.url());
  rig.run_until([&] { return third.hung_up() && fourth.hung_up(); });
  CHECK(rig.sink.refused == Counts{{limit.second, 2}});
  CHECK(rig.sink.reports.size() == 1);

  first.half_close();
  rig.run_until([&] { return first.hung_up(); });
  Sender(rig.url()).send("a place is free\n");
  rig.drain();
  CHECK(rig.sink.raws() == Strings{"a place is free"});
}

TEST_CASE("past the limit on buffered bytes, the oldest hoarder goes, and its text is kept") {
  Rig rig({"tcp://127.0.0.1:0"}, {"input.max_buffered=2MiB"});
  Sender modest(rig.url());
  modest.send("mod");
  std::list<Sender> hoarders;
  for (int i = 0; i < 36; ++i) {
    hoarders.emplace_back(rig.url()).send(std::string(60'000, 'h'));
    rig.drain();
    poll(nullptr, 0, 1);
  }
  CHECK(rig.sink.refused == Counts{{"too much buffered input", 2}});
  CHECK(rig.sink.raws() == Strings(2, std::string(60'000, 'h')));
  CHECK(hoarders.front().hung_up());
  CHECK_FALSE(hoarders.back().hung_up());
  CHECK_FALSE(modest.hung_up());
}

TEST_CASE("an idle connection is closed, unless the wait is the daemon's doing") {
  Rig rig({"tcp://127.0.0.1:0"}, {"input.idle_timeout=100ms"});
  Sender idle(rig.url());
  idle.send("unfinished");
  rig.drain();
  rig.sink.room = 0;
  Sender held_back(rig.url());
  held_back.send("waiting\n");
  Sender silent(rig.url());
  rig.run_until([&] { return idle.hung_up() && silent.hung_up(); });
  CHECK(rig.sink.refused == Counts{{"idle too long", 2}});
  CHECK_FALSE(held_back.hung_up());
  rig.sink.make_room(SIZE_MAX);
  rig.drain();
  CHECK(rig.sink.raws() == Strings{"unfinished", "waiting"});
}

TEST_CASE("every datagram is delivered or counted as dropped", "[native]") {
  Rig rig({"udp://127.0.0.1:0?receive_buffer=4KiB"});
  const Sender sender(rig.url());
  for (int i = 0; i < 500; ++i) sender.send("burst");
  SECTION("by a drain") { rig.drain(); }
  SECTION("by a stop") { rig.stop(); }
  SECTION("unprompted, while there is no room") {
    rig.sink.room = 0;
    rig.run_until([&] { return !rig.sink.dropped.empty(); });
    rig.sink.make_room(SIZE_MAX);
    rig.turn();
  }
  CHECK(rig.sink.records.size() < 500);
  CHECK(rig.sink.dropped == Counts{{"socket buffer full", 500 - rig.sink.records.size()}});
}

}  // namespace
}  // namespace ratchetlog::test
