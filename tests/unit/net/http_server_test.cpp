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

TEST_CASE("a body over the limit never reaches the handler") {
  HttpBench bench({.max_body = 4});
  const Descriptor client = bench.connect_client();
  HttpBench::send_to(client, "PUT / HTTP/1.1\r\nHost: x\r\nContent-Length: 5\r\n\r\n12345");
  CHECK_THAT(bench.receive(client), mentions("HTTP/1.1 413"));
  CHECK(bench.requests.empty());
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
