// Back-pressure, fairness, drain and stop.
#include <algorithm>

#include "daemon/input/common/scheduler.hpp"
#include "tests/unit/input/rig.hpp"

namespace ratchetlog::test {
namespace {

const char* const kAnyTcp = "tcp://127.0.0.1:0";

// Keeps a connection as full as the kernel allows, with lines of 1 KiB.
class Flood {
 public:
  explicit Flood(const std::string& url, int send_buffer = 0) : sender_(url) {
    if (send_buffer > 0)
      setsockopt(sender_.descriptor(), SOL_SOCKET, SO_SNDBUF, &send_buffer, sizeof send_buffer);
    top_up();
  }

  void top_up() {
    while (const std::size_t taken = sender_.offer(std::string_view(lines_).substr(sent_ % 1024)))
      sent_ += taken;
  }
  std::size_t lines_begun() const { return (sent_ + 1023) / 1024; }

 private:
  static std::string make_lines() {
    std::string lines;
    for (int i = 0; i < 64; ++i) lines += std::string(1023, 'f') + "\n";
    return lines;
  }

  Sender sender_;
  std::string lines_ = make_lines();
  std::size_t sent_ = 0;
};

TEST_CASE("a drain reads every socket, and connections that are not accepted yet") {
  const ScratchFolder folder;
  Rig rig({kAnyTcp, "udp://127.0.0.1:0", "unix://" + (folder / "s").string()});
  const Sender tcp(rig.url(0));
  tcp.send("one\nunfinished");
  Sender(rig.url(0)).send("closed without an end");
  Sender(rig.url(1)).send("two\n");
  Sender(rig.url(2)).send("three");

  Strings at_done;
  rig.inputs->drain([&] { at_done = rig.sink.raws(); });
  rig.drain();
  std::ranges::sort(at_done);
  CHECK(at_done == Strings{"closed without an end", "one", "three", "two\n"});
}

TEST_CASE("an idle daemon has no timer running") {
  Rig rig({kAnyTcp, "udp://127.0.0.1:0"});
  const Sender sender(rig.url());
  sender.send("hello\n");
  rig.drain();
  rig.turn();
  CHECK(uv_backend_timeout(&rig.loop) == -1);
}

TEST_CASE("without room nothing is read, nothing spins, and nothing is lost") {
  Rig rig({kAnyTcp});
  rig.sink.room = 0;
  rig.drain();  // Nothing is queued, so it needs no room.

  std::size_t sent = 0;
  {
    const Flood flood(rig.url());
    sent = flood.lines_begun();
  }
  bool drained = false;
  rig.inputs->drain([&] { drained = true; });
  rig.turn();
  CHECK(rig.sink.records.empty());
  CHECK_FALSE(drained);
  CHECK(uv_backend_timeout(&rig.loop) == -1);
  CHECK_FALSE(input::has_input(uv_backend_fd(&rig.loop)));

  rig.sink.make_room(SIZE_MAX);
  rig.run_until([&] { return drained && rig.inputs->connections() == 0; });
  CHECK(rig.sink.records.size() == sent);
}

TEST_CASE("when room is scarce, quiet senders get their turn, before and after a flood") {
  Rig rig({kAnyTcp});
  rig.sink.room = 0;
  Sender(rig.url()).send("quiet\n");
  rig.turn();
  const Flood flood(rig.url());
  rig.turn();
  const Sender quiet(rig.url());
  quiet.send("quiet\n");
  rig.turn();
  for (int grant = 0; grant < 3; ++grant) {
    rig.sink.make_room(rig.sink.records.size() + 1);
    rig.turn();
  }
  CHECK(std::ranges::count(rig.sink.raws(), "quiet") == 2);
}

TEST_CASE("a flood prolongs neither a drain nor a stop without bound") {
  Rig rig({kAnyTcp});
  Flood flood(rig.url());
  const std::size_t queued = flood.lines_begun() - 1;
  bool done = false;
  const auto flood_until_done = [&] {
    flood.top_up();
    return std::exchange(done, false);
  };
  rig.inputs->drain([&] { done = true; });
  rig.run_until(flood_until_done);
  CHECK(rig.sink.records.size() >= queued);
  rig.inputs->stop([&] { done = true; });
  rig.run_until(flood_until_done);
  CHECK(uv_loop_alive(&rig.loop) == 0);
}

TEST_CASE("a stop delivers all that was sent, with or without room") {
  const ScratchFolder folder;
  Rig rig({kAnyTcp, "udp://127.0.0.1:0", "unix://" + (folder / "s").string()});
  rig.sink.room = 0;
  // Linux would let the sender's buffer grow to 4 MiB, which an emulator cannot read within a stop's grace.
  const std::size_t in_flight = Flood(rig.url(0), 200 << 10).lines_begun();
  Sender lingering(rig.url(0));
  lingering.send("half a line");
  Sender(rig.url(1)).send("udp");
  Sender(rig.url(2)).send("unix");

  rig.stop();
  CHECK(rig.sink.records.size() == in_flight + 3);
  CHECK(std::ranges::count(rig.sink.raws(), "half a line") == 1);
  CHECK(rig.sink.dropped.empty());
  CHECK(lingering.hung_up());
  CHECK_FALSE(std::filesystem::exists(folder / "s"));
  CHECK(uv_loop_alive(&rig.loop) == 0);
}

TEST_CASE("what came before a reset is kept") {
  Rig rig({kAnyTcp});
  {
    const Sender sender(rig.url());
    rig.turn();
    rig.sink.room = 0;
    sender.send("first\nlast words");
    const linger abrupt{1, 0};
    setsockopt(sender.descriptor(), SOL_SOCKET, SO_LINGER, &abrupt, sizeof abrupt);
  }
  rig.turn();
  rig.sink.make_room(SIZE_MAX);
  rig.run_until([&] { return rig.inputs->connections() == 0; });
  CHECK(rig.sink.raws() == Strings{"first", "last words"});
}

}  // namespace
}  // namespace ratchetlog::test
