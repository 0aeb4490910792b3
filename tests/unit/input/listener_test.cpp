// Binding, senders' identities, allow-lists and reloads.
#include <fmt/core.h>
#include <openssl/x509.h>

#include "daemon/net/tls/certificate.hpp"
#include "daemon/net/tls/x509.hpp"
#include "tests/unit/input/rig.hpp"

namespace ratchetlog::test {
namespace {

TEST_CASE("a record names the sender's address") {
  const std::string host = GENERATE("127.0.0.1", "[::1]");
  const std::string scheme = GENERATE("udp", "tcp");
  if (host == "[::1]" && file_content("/proc/net/if_inet6").find(" lo") == std::string::npos) {
    WARN("SKIPPED: this machine has no IPv6");
    return;
  }
  Rig rig({scheme + "://" + host + ":0"});
  const Sender sender(rig.url());
  sender.send("hello\n");
  rig.drain();
  SocketAddress own;
  socklen_t size = sizeof own;
  getsockname(sender.descriptor(), &own.any, &size);
  CHECK(rig.sink.records.at(0).peer == fmt::format("{}:{}", host, own.port()));
  CHECK(name_of(rig.sink.records.at(0).transport) == scheme);
}

TEST_CASE("a local record holds the kernel's credentials") {
  const ScratchFolder folder;
  Rig rig({"unix://" + (folder / "s").string() + "?mode=0620"});
  CHECK(std::filesystem::status(folder / "s").permissions() == std::filesystem::perms{0620});
  Sender(rig.url()).send("<13>liar[1]: hello");
  rig.drain();
  CHECK(rig.sink.records.at(0).peer == fmt::format("pid={} uid={} gid={}", getpid(), getuid(), getgid()));
}

TEST_CASE("a socket's path is taken over only from a dead process") {
  const ScratchFolder folder;
  const std::string url = "unix://" + (folder / "s").string();
  SECTION("a file") {
    set_file_content(folder / "s", "precious");
    CHECK_THROWS_WITH(Rig({url}), mentions("not a socket"));
    CHECK(file_content(folder / "s") == "precious");
  }
  SECTION("a live socket") {
    const Rig first({url});
    CHECK_THROWS_WITH(Rig({url}), mentions("another program is listening"));
    CHECK(std::filesystem::exists(folder / "s"));
  }
  SECTION("a dead one") {
    REQUIRE(mknod((folder / "s").c_str(), S_IFSOCK | 0600, 0) == 0);
    const Rig rig({url});
    Sender(url).send("hello");
  }
}

TEST_CASE("a port in use is an error, and leaves nothing behind") {
  const ScratchFolder folder;
  const Rig first({GENERATE("tcp://127.0.0.1:0", "udp://127.0.0.1:0")});
  CHECK_THROWS_WITH(Rig({"unix://" + (folder / "s").string(), first.url()}),
                    "cannot listen on " + first.url() + ": Address already in use");
  CHECK_FALSE(std::filesystem::exists(folder / "s"));
}

TEST_CASE("an allow-list keeps others out, and follows a reload") {
  const auto urls = [](const std::string& allow) {
    return Strings{"tcp://127.0.0.1:0?allow=" + allow, "udp://127.0.0.1:0?allow=" + allow};
  };
  Rig rig(urls("127.0.0.0/8"));
  const Strings bound = rig.inputs->listening();
  Sender tcp(bound[0]);
  const Sender udp(bound[1]);
  tcp.send("in\n");
  udp.send("in");
  rig.drain();

  rig.inputs->reload(input_config(urls("127.0.0.2")));
  CHECK(rig.inputs->listening() == bound);
  udp.send("out");
  Sender late(bound[0]);
  late.send("out\n");
  rig.run_until([&] { return late.hung_up() && tcp.hung_up() && rig.inputs->connections() == 0; });
  CHECK(rig.sink.raws() == Strings{"in", "in"});
  CHECK(rig.sink.refused == Counts{{"sender not allowed", 1}});
  CHECK(rig.sink.dropped == Counts{{"sender not allowed", 1}});
}

TEST_CASE("a reload keeps what stays, empties what goes, and changes nothing if it fails") {
  const ScratchFolder folder;
  Rig rig({"tcp://127.0.0.1:0", "udp://127.0.0.1:0"});
  const Strings bound = rig.inputs->listening();
  const Sender tcp(bound[0]);
  tcp.send("across ");
  rig.drain();

  CHECK_THROWS(
      rig.inputs->reload(input_config({"unix://" + (folder / "s").string(), "unix:///nonexistent/s"})));
  CHECK(rig.inputs->listening() == bound);
  CHECK_FALSE(std::filesystem::exists(folder / "s"));

  Sender(bound[1]).send("queued");
  rig.inputs->reload(input_config({"tcp://127.0.0.1:0", "unix://" + (folder / "s").string()}));
  tcp.send("the reload\n");
  rig.drain();
  Sender(rig.url(1)).send("new");
  rig.drain();
  CHECK(rig.sink.raws() == Strings{"queued", "across the reload", "new"});
}

bool name_matches(const std::string& wanted, std::string_view certified) {
  const Owned<X509> certificate(X509_new(), X509_free);
  REQUIRE(X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate.get()), NID_commonName, MBSTRING_UTF8,
                                     reinterpret_cast<const unsigned char*>(certified.data()),
                                     static_cast<int>(certified.size()), -1, 0) == 1);
  return matching_name(certificate.get(), {wanted}).has_value();
}

TEST_CASE("a wildcard stands for one whole leftmost label") {
  CHECK(name_matches("Web.Example.org", "web.example.ORG"));
  CHECK(name_matches("*.example.org", "web.example.org"));
  CHECK(name_matches("web.example.org", "*.example.org"));
  CHECK_FALSE(name_matches("*.example.org", "a.web.example.org"));
  CHECK_FALSE(name_matches("*.example.org", "example.org"));
  CHECK_FALSE(name_matches("*.example.org", ".example.org"));
  CHECK_FALSE(name_matches("web.example.org", "w*.example.org"));
  CHECK_FALSE(name_matches("web", "*"));
  CHECK_FALSE(name_matches("web.lan", "*.lan"));
  CHECK(name_matches("*.lan", "web.lan"));
  CHECK_FALSE(name_matches("web.example.org", std::string_view("web.example.org\0.evil", 21)));
}

TEST_CASE("making a certificate overwrites nothing, and leaves nothing when it fails") {
  const ScratchFolder folder;
  set_file_content(folder / "cert", "precious");
  CHECK_THROWS_WITH(make_certificate("host", folder / "cert", folder / "key"), mentions("already exists"));
  CHECK_THROWS_WITH(make_certificate("a,DNS:b", folder / "new", folder / "key"),
                    mentions("neither a host name"));
  CHECK(file_content(folder / "cert") == "precious");
  CHECK_FALSE(std::filesystem::exists(folder / "key"));
}

}  // namespace
}  // namespace ratchetlog::test
