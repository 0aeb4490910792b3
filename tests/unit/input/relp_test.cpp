#include <fmt/core.h>

#include "daemon/input/socket/relp/session.hpp"
#include "tests/unit/input/rig.hpp"
#include "version.hpp"

namespace ratchetlog::test {
namespace {

std::string relp_frame(int number, std::string_view command, std::string_view data) {
  return fmt::format("{} {} {}{}{}\n", number, command, data.size(), data.empty() ? "" : " ", data);
}

std::string relp_open() { return relp_frame(1, "open", "relp_version=0\nrelp_software=x\ncommands=syslog"); }

struct RelpOutcome {
  Strings messages;
  std::string replies;
  std::string fault;
};

RelpOutcome relp_outcome(std::string_view stream, std::size_t chunk_size) {
  RelpOutcome outcome;
  input::RelpSession session(16);
  for (std::size_t start = 0; start < stream.size(); start += chunk_size) {
    session.feed(stream.substr(start, chunk_size), [&](const Frame& frame) {
      outcome.messages.push_back(fmt::format("{}|{}", frame.bytes, frame.full_length));
    });
    if (session.hold_replies()) outcome.replies += session.release();
  }
  outcome.fault = session.fault();
  return outcome;
}

TEST_CASE("RELP gives the same messages and replies however the stream is split") {
  const std::string stream = relp_open() + relp_frame(2, "syslog", "two\nlines") + "0 hint 0\n" +
                             relp_frame(999'999'999, "syslog", std::string(2000, 'x')) + "1 syslog 0\n" +
                             "2 starttls 0\n3 close 0 \n" + relp_frame(4, "syslog", "too late");
  const RelpOutcome outcome = relp_outcome(stream, GENERATE(1U, 2U, 7U, 100U, 5000U));
  CHECK(outcome.messages == Strings{"two\nlines|0", "xxxxxxxxxxxxxxxx|2000"});
  CHECK(outcome.replies == relp_frame(1, "rsp",
                                      "200 OK\nrelp_version=0\nrelp_software=ratchetlog," RATCHETLOG_VERSION
                                      "\ncommands=syslog") +
                               "2 rsp 6 200 OK\n999999999 rsp 6 200 OK\n1 rsp 6 200 OK\n2 rsp 25 500 command "
                               "not supported\n3 rsp 6 200 OK\n");
  CHECK(outcome.fault.empty());
}

TEST_CASE("a broken RELP frame ends the session, and is not stored") {
  const std::string broken =
      GENERATE("<13>plain syslog\n", "2 syslog 2 abc\n", "2 syslog 3\n", "2  3 abc\n",
               "1234567890 syslog 1 a\n", "2 syslog -1 a\n", "2 syslog 1234567890 a\n");
  const RelpOutcome outcome = relp_outcome(relp_open() + broken + relp_frame(3, "syslog", "after"), 4096);
  CHECK(outcome.messages.empty());
  CHECK_FALSE(outcome.fault.empty());
  CHECK_THAT(relp_outcome(relp_frame(1, "syslog", "no open"), 4096).replies, mentions("500"));
}

struct RelpRig : Rig {
  Sender sender{url()};

  RelpRig() : Rig({"relp://127.0.0.1:0"}) {
    sender.send(relp_open());
    run_until([&] { return sender.heard().ends_with("commands=syslog\n"); });
  }
  void send(const std::string& frames) {
    sender.send(frames);
    drain();
    turn();
  }
  std::string replies() { return sender.heard().substr(sender.heard().find("=syslog\n") + 8); }
};

TEST_CASE("RELP acknowledges a message only once it is durable") {
  RelpRig rig;
  rig.send(relp_frame(2, "syslog", "first"));
  const auto first_commit = std::exchange(rig.sink.awaiting_disk, {});
  rig.send(relp_frame(3, "syslog", "second") + "4 syslog 9 cut");
  CHECK(rig.sink.raws() == Strings{"first", "second"});
  CHECK(rig.replies().empty());

  for (const auto& done : first_commit) done();
  CHECK(rig.replies() == "2 rsp 6 200 OK\n");

  bool stopped = true;
  SECTION("when the sender half-closes") { rig.sender.half_close(); }
  SECTION("when the daemon stops") {
    stopped = false;
    rig.inputs->stop([&] { stopped = true; });
  }
  rig.sink.hurried = 0;
  rig.run_until([&] { return rig.sink.hurried > 0; });
  CHECK(rig.replies() == "2 rsp 6 200 OK\n");
  rig.sink.commit();
  rig.run_until([&] { return rig.sender.hung_up() && stopped; });
  CHECK(rig.replies() == "2 rsp 6 200 OK\n3 rsp 6 200 OK\n0 serverclose 0\n");
  CHECK(rig.sink.records.size() == 2);
}

TEST_CASE("a stop ends, and acknowledges nothing, when the disk never answers") {
  RelpRig rig;
  rig.send(relp_frame(2, "syslog", "first"));
  rig.stop();
  rig.sink.commit();
  CHECK(rig.replies() == "0 serverclose 0\n");
}

TEST_CASE("RELP hurries the commit for a sender that may be waiting, and not for a trickle") {
  RelpRig rig;
  const auto hurries_for = [&](int count) {
    std::string frames;
    for (int i = 0; i < count; ++i) frames += relp_frame(2 + i, "syslog", "m");
    rig.sink.hurried = 0;
    rig.send(frames);
    rig.sink.commit();
    return rig.sink.hurried > 0;
  };
  CHECK(hurries_for(1));
  CHECK(hurries_for(1));
  CHECK(hurries_for(128));
  CHECK_FALSE(hurries_for(1));
  CHECK(hurries_for(128));
}

}  // namespace
}  // namespace ratchetlog::test
