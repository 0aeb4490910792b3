// HTTP and PROXY headers on connections, with the queue and the disk in the test's hands.
#include "tests/unit/input/rig.hpp"

namespace ratchetlog::test {
namespace {

using namespace std::string_literals;

const char* const kAnyHttp = "http://127.0.0.1:0";
const std::string kProxyV2 = "\r\n\r\n\0\r\nQUIT\n"s;

std::string post_of(const std::string& body, const std::string& more_headers = "") {
  return fmt::format("POST /v1/lines HTTP/1.1\r\n{}Content-Length: {}\r\n\r\n{}", more_headers, body.size(),
                     body);
}

void await_text(Rig& rig, Sender& sender, const std::string& text) {
  rig.run_until([&] { return sender.heard().find(text) != std::string::npos; });
}

void send_bytewise(Rig& rig, const Sender& sender, std::string_view bytes) {
  for (const char byte : bytes) {
    sender.send({&byte, 1});
    rig.turn();
  }
}

TEST_CASE("requests are answered in order, each only once its records are on disk") {
  Rig rig({kAnyHttp});
  Sender sender(rig.url());
  sender.send(post_of("one\ntwo") + post_of("three", "Connection: close\r\n"));
  sender.half_close();
  rig.run_until([&] { return !rig.sink.awaiting_disk.empty(); });
  rig.turn();
  CHECK(sender.heard().empty());
  CHECK(rig.sink.raws() == Strings{"one", "two"});

  rig.sink.commit();
  await_text(rig, sender, R"("seqs":[0,1])");
  CHECK_THAT(sender.heard(), !mentions("[2]"));
  rig.sink.commit();
  rig.run_until([&] { return sender.hung_up(); });
  CHECK_THAT(sender.heard(), mentions(R"("seqs":[2])"));
  CHECK(rig.sink.refused.empty());
}

TEST_CASE("a request that finds no room is put off, and nothing of it is delivered later") {
  Rig rig({kAnyHttp});
  rig.sink.room = 0;
  Sender sender(rig.url());
  sender.send(post_of("early"));
  await_text(rig, sender, "Retry-After: 1");
  CHECK_THAT(sender.heard(), mentions("HTTP/1.1 503"));

  rig.sink.make_room(1);
  sender.send(post_of("in time"));
  rig.run_until([&] { return !rig.sink.awaiting_disk.empty(); });
  CHECK(rig.sink.raws() == Strings{"in time"});
  rig.sink.commit();

  // The queue is full again, but not for long.
  sender.send(post_of("patient"));
  rig.run_until([&] { return !rig.sink.awaiting_room.empty(); });
  rig.sink.make_room(2);
  CHECK(rig.sink.raws() == Strings{"in time", "patient"});
}

TEST_CASE("an upload of the journal waits for room instead") {
  Rig rig({kAnyHttp});
  rig.sink.room = 1;
  Sender sender(rig.url());
  sender.send("POST /upload HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nA=1\n\n\r\n");
  rig.run_until([&] { return rig.sink.records.size() == 1; });
  sender.send("5\r\nA=2\n\n\r\n0\r\n\r\n");
  rig.run_until([&] { return !rig.sink.awaiting_room.empty(); });
  CHECK(rig.sink.records.size() == 1);
  rig.sink.make_room(2);
  rig.run_until([&] { return !rig.sink.awaiting_disk.empty(); });
  CHECK(sender.heard().empty());
  rig.sink.commit();
  await_text(rig, sender, "HTTP/1.1 202");
}

TEST_CASE("an upload that begins without room adds nothing to the queue until there is some") {
  Rig rig({kAnyHttp});
  rig.sink.room = 0;
  Sender sender(rig.url());
  sender.send("POST /upload HTTP/1.1\r\nContent-Length: 8\r\n\r\nA=1\n\nB=2");
  rig.run_until([&] { return !rig.sink.awaiting_room.empty() || !rig.sink.records.empty(); });
  REQUIRE(rig.sink.records.empty());
  rig.sink.make_room(2);
  rig.run_until([&] { return !rig.sink.awaiting_disk.empty(); });
  CHECK(rig.sink.raws() == Strings{"A=1\n\n", "B=2\n\n"});
  rig.sink.commit();
  await_text(rig, sender, "HTTP/1.1 202");
}

TEST_CASE("a request whose connection must close is told to come again") {
  Rig rig({kAnyHttp}, {"input.max_buffered=2MiB"});
  Sender sender(rig.url());
  sender.send("POST /v1/lines HTTP/1.1\r\nContent-Length: 4000000\r\n\r\n");
  rig.run_until([&] {
    sender.offer(std::string(50'000, '\n'));
    return !sender.heard().empty();
  });
  CHECK_THAT(sender.heard(), mentions("HTTP/1.1 503"));
  CHECK(rig.sink.refused == Counts{{"too much buffered input", 1}});
}

TEST_CASE("only a whole request line makes a syslog connection one of HTTP") {
  const auto [bytes, expected] = GENERATE(table<std::string, Strings>({
      {"POST /v1/logs HTTP/1.1\r\nAuthorization: secret\r\n", {}},
      {"POST /v1/logs HTTP/1.1\nAuthorization: secret\n", {}},
      {"PROXY TCP4 192.0.2.7 192.0.2.1 1 2\r\nPUT / HTTP/1.1\r\nAuthorization: secret\r\n", {}},
      {kProxyV2 + "\x20\0\0\2xyPOST / HTTP/1.0\nAuthorization: secret\n"s, {}},
      {"PROXY UNKNOWN\r\nPOST office\n", {"PROXY UNKNOWN", "POST office"}},
      {"PROXY UNKNOWN\r\n", {"PROXY UNKNOWN"}},
      {"PROXY restarted\n", {"PROXY restarted"}},
      {"PRI * HTTP/2.0\r\n\r\nSM\r\n", {}},
      {"GET / HTTP/1.1 200\r\nGET / HTTP/1.1\r\n", {"GET / HTTP/1.1 200", "GET / HTTP/1.1"}},
      {"POST office closed\n", {"POST office closed"}},
      {"PUT /unfinished", {"PUT /unfinished"}},
  }));
  Rig rig({"tcp://127.0.0.1:0"});
  Sender sender(rig.url());
  if (GENERATE(true, false)) {
    send_bytewise(rig, sender, bytes);
  } else {
    sender.send(bytes);
  }
  sender.half_close();
  rig.run_until([&] { return sender.hung_up(); });
  CHECK(rig.sink.raws() == expected);
  CHECK(rig.sink.refused.size() == (expected.empty() ? 1U : 0U));
}

TEST_CASE("a listed proxy's header names the sender, however it is cut") {
  const auto [header, peer] = GENERATE(table<std::string, std::string>({
      {"PROXY TCP4 192.0.2.7 192.0.2.1 4000 514\r\n", "192.0.2.7:4000 proxy=127.0.0.1"},
      {"PROXY TCP6 2001:db8::7 ::1 4000 514\r\n", "[2001:db8::7]:4000 proxy=127.0.0.1"},
      {"PROXY UNKNOWN\r\n", "127.0.0.1:"},
      {kProxyV2 + "\x21\x11\0\x0f\xc0\0\2\7\xc0\0\2\1\x0f\xa0\2\2\4\0\0"s, "192.0.2.7:4000 proxy=127.0.0.1"},
      {kProxyV2 + "\x21\x21\0\x24"s + std::string(15, 0) + "\7" + std::string(20, 1),
       "[::7]:257 proxy=127.0.0.1"},
      {kProxyV2 + "\x20\0\0\0"s, "127.0.0.1:"},
  }));
  Rig rig({"tcp://127.0.0.1:0?proxy=127.0.0.0/8"});
  Sender(rig.url()).send(header + "at once\n");
  const Sender slow(rig.url());
  send_bytewise(rig, slow, header + "slowly\n");
  rig.drain();
  REQUIRE(rig.sink.raws() == Strings{"at once", "slowly"});
  for (const auto& record : rig.sink.records) CHECK(record.peer.starts_with(peer));
}

TEST_CASE("a proxy must send a valid header, for a sender that is allowed") {
  const auto [header, cause] = GENERATE(table<std::string, std::string>({
      {"", "no valid PROXY header"},
      {"PROXY TCP4 192.0.2.7 192.0.2.1 70000 514\r\n", "no valid PROXY header"},
      {"PROXY TCP4 " + std::string(200, '1'), "no valid PROXY header"},
      {kProxyV2 + "\x21\x11\0\4wxyz"s, "no valid PROXY header"},
      {"PROXY TCP4 198.51.100.7 192.0.2.1 4000 514\r\n", "sender not allowed"},
      {"PROXY UNKNOWN\r\n", "sender not allowed"},
  }));
  Rig rig({"tcp://127.0.0.1:0?proxy=127.0.0.1&allow=192.0.2.0/24"});
  Sender sender(rig.url());
  sender.send(header + "hello\n");
  rig.run_until([&] { return sender.hung_up(); });
  CHECK(rig.sink.records.empty());
  CHECK(rig.sink.refused == Counts{{cause, 1}});
}

TEST_CASE("a proxy that speaks for itself is sent away when a reload no longer allows it") {
  Rig rig({"tcp://127.0.0.1:0?proxy=127.0.0.1&allow=127.0.0.1"});
  Sender sender(rig.url());
  sender.send("PROXY UNKNOWN\r\nhello\n");
  rig.run_until([&] { return rig.sink.records.size() == 1; });
  rig.inputs->reload(input_config({"tcp://127.0.0.1:0?proxy=127.0.0.1&allow=192.0.2.0/24"}));
  rig.run_until([&] { return sender.hung_up(); });
  CHECK(rig.sink.raws() == Strings{"hello"});
}

TEST_CASE("connections are counted by the proxy's clients, and others cannot name a client") {
  Rig rig({"http://127.0.0.1:0?proxy=127.0.0.1", "tcp://127.0.0.1:0?proxy=192.0.2.1"},
          {"input.max_connections_per_host=1"});
  std::vector<Sender> senders;
  for (const int host : {7, 8, 7}) {
    senders.emplace_back(rig.url(0))
        .send(fmt::format("PROXY TCP4 192.0.2.{} 192.0.2.1 1 2\r\n", host) + post_of("x"));
    rig.drain();
  }
  CHECK(rig.sink.records.size() == 2);
  CHECK(rig.sink.refused == Counts{{"too many connections from one host", 1}});

  Sender(rig.url(1)).send("PROXY TCP4 192.0.2.9 192.0.2.1 1 2\r\nhello\n");
  rig.drain();
  CHECK(rig.sink.records.back().raw == "hello");
  CHECK(rig.sink.records.back().peer.starts_with("127.0.0.1:"));
}

}  // namespace
}  // namespace ratchetlog::test
