#include <sys/resource.h>

#include "tests/unit/net/http_bench.hpp"

namespace ratchetlog::test {
namespace {

constexpr std::string_view kGet = "GET / HTTP/1.1\r\nHost: x\r\n\r\n";

TEST_CASE("a chunked body reaches the handler whole, and its connection serves again after a late answer") {
  HttpBench bench;
  const Descriptor client = bench.connect_client();
  HttpBench::send_to(client,
                     "POST /a%20b?c=d HTTP/1.1\r\nHost: x\r\nX-Token: Abc\r\nTransfer-Encoding: chunked\r\n"
                     "Expect: 100-continue\r\n\r\n");
  CHECK_THAT(bench.receive(client), mentions("100 Continue"));
  HttpBench::send_to(client, "3\r\none\r\n4\r\n two\r\n0\r\n\r\n");
  bench.await_requests(1);
  CHECK(bench.requests[0].method == "POST");
  CHECK(bench.requests[0].path == "/a b");
  CHECK(bench.requests[0].query.at("c") == "d");
  CHECK(format_address(bench.requests[0].peer.ip()) == "127.0.0.1");
  CHECK(bench.requests[0].headers.find("x-token")->second == "Abc");
  CHECK(bench.requests[0].body == "one two");
  bench.responders[0]({202, {{"X-Next", "7"}}});
  CHECK_THAT(bench.receive(client), mentions("HTTP/1.1 202") && mentions("X-Next: 7"));

  HttpBench::send_to(client, kGet);
  bench.await_requests(2);
  CHECK(bench.requests[1].body.empty());
  bench.responders[0]({500});
  bench.responders[1]({204});
  CHECK_THAT(bench.receive(client), mentions("HTTP/1.1 204"));
}

TEST_CASE("the lines of a head may end in a bare line feed") {
  HttpBench bench;
  const Descriptor client = bench.connect_client();
  HttpBench::send_to(client, "POST /typed HTTP/1.1\nHost: x\nContent-Length: 2\n\nab");
  bench.await_requests(1);
  CHECK(bench.requests[0].path == "/typed");
  CHECK(bench.requests[0].body == "ab");
}

TEST_CASE("a body over the limit never reaches the handler") {
  HttpBench bench({.max_body = 4});
  const Descriptor client = bench.connect_client();
  HttpBench::send_to(client, "PUT / HTTP/1.1\r\nHost: x\r\nContent-Length: 5\r\n\r\n12345");
  CHECK_THAT(bench.receive(client), mentions("HTTP/1.1 413"));
  CHECK(bench.requests.empty());
}

TEST_CASE("requests that are sent ahead are answered in order, even after the client's half close") {
  HttpBench bench;
  const Descriptor client = bench.connect_client();
  HttpBench::send_to(
      client,
      "POST /1 HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: h2c\r\nEmpty:\r\nContent-Length: 2\r\n\r\n"
      "abHEAD http://x/2 HTTP/1.1\r\n\r\n");
  shutdown(client.get(), SHUT_WR);
  bench.await_requests(1);
  CHECK(bench.requests.size() == 1);
  CHECK(bench.requests[0].body == "ab");
  CHECK(bench.requests[0].header("content-length") == "2");
  bench.responders[0]({200, {}, "first"});
  CHECK(bench.receive(client).ends_with("\r\n\r\nfirst"));
  bench.await_requests(2);
  CHECK(bench.requests[1].path == "/2");
  bench.responders[1]({200, {}, "second"});
  CHECK(bench.receive(client).ends_with("Content-Length: 6\r\n\r\n"));
  CHECK(bench.receive(client).empty());
}

TEST_CASE("a request that is refused from its head is never asked for its body") {
  HttpBench bench({.screen = [](const HttpServer::Request& head) {
    return head.header("authorization").empty() ? std::optional(HttpServer::Response{401}) : std::nullopt;
  }});
  const Descriptor client = bench.connect_client();
  HttpBench::send_to(client, "PUT / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\nx");
  CHECK_THAT(bench.receive(client), mentions("HTTP/1.1 401") && !mentions("Continue"));
  CHECK(bench.receive(client).empty());
  CHECK(bench.requests.empty());
}

TEST_CASE("the bodies of all connections share one bound, until they are answered") {
  constexpr std::string_view kPut =
      "PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n1234\r\n0\r\n\r\n";
  HttpBench bench({.max_body = 4, .max_buffered = 7});
  const std::array clients{bench.connect_client(), bench.connect_client(), bench.connect_client()};
  HttpBench::send_to(clients[0], kPut);
  bench.await_requests(1);
  HttpBench::send_to(clients[1], kPut);
  CHECK_THAT(bench.receive(clients[1]), mentions("HTTP/1.1 503") && mentions("Retry-After"));
  bench.responders[0]({204});
  HttpBench::send_to(clients[2], kPut);
  bench.await_requests(2);
  CHECK(bench.requests[1].body == "1234");
}

TEST_CASE("a client that is too slow, or does not speak HTTP/1, is told so and sent away") {
  const auto [bytes, status] = GENERATE(table<std::string, std::string>({
      {"GET / HT", "408"},
      {"PUT / HTTP/1.1\r\nContent-Length: 2\r\n\r\n1", "408"},
      {"<13>hello\n", "400"},
      {"PUT / HTTP/1.1\r\nContent-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n", "400"},
      {"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", "505"},
      {"GET /" + std::string(200, 'x'), "431"},
  }));
  std::vector<std::string> faults;
  HttpBench bench({.max_head = 100,
                   .head_timeout = status == "408" ? 50 * kMillisecond : kMinute,
                   .on_fault = [&](const auto&, std::string_view fault) { faults.emplace_back(fault); }});
  const Descriptor client = bench.connect_client();
  HttpBench::send_to(client, bytes);
  CHECK_THAT(bench.receive(client), mentions("HTTP/1.1 " + status));
  CHECK(bench.receive(client).empty());
  CHECK(faults.size() == 1);
}

TEST_CASE("an idle connection makes room for a new one, and one that awaits an answer does not") {
  HttpBench bench({.max_connections = 2});
  const Descriptor waiting = bench.connect_client();
  HttpBench::send_to(waiting, kGet);
  bench.await_requests(1);
  const Descriptor idle = bench.connect_client();
  const Descriptor newest = bench.connect_client();
  HttpBench::send_to(newest, kGet);
  bench.await_requests(2);
  CHECK(bench.receive(idle).empty());
  bench.responders[0]({204});
  CHECK_THAT(bench.receive(waiting), mentions("HTTP/1.1 204"));

  bench.server.reset();
  bench.responders[1]({204});
  CHECK(bench.receive(newest).empty());
}

TEST_CASE("a thousand connections can await their answers at once") {
  constexpr std::size_t kClients = 1000;
  rlimit files{};
  REQUIRE(getrlimit(RLIMIT_NOFILE, &files) == 0);
  files.rlim_cur = files.rlim_max;
  REQUIRE(setrlimit(RLIMIT_NOFILE, &files) == 0);

  HttpBench bench;
  std::vector<Descriptor> clients;
  for (std::size_t index = 0; index < kClients; ++index) {
    HttpBench::send_to(clients.emplace_back(bench.connect_client()), kGet);
    bench.await_requests(index + 1);
  }
  for (std::size_t index = kClients; index-- > 0;)
    bench.responders[index]({204, {{"X-For", std::to_string(index)}}});
  for (std::size_t index = 0; index < kClients; ++index)
    REQUIRE_THAT(bench.receive(clients[index]), mentions("X-For: " + std::to_string(index) + "\r\n"));
}

}  // namespace
}  // namespace ratchetlog::test
