#include "daemon/config/config.hpp"

#include "daemon/config/listener_url.hpp"
#include "schema/base/network.hpp"
#include "tests/unit/input/rig.hpp"

namespace ratchetlog::test {
namespace {

Config config_from(const std::string& content, Strings set = {}, Strings listen = {}) {
  const ScratchFolder folder;
  set_file_content(folder / "r.toml", content);
  return load_config({.file = folder / "r.toml", .listen = std::move(listen), .set = std::move(set)});
}

std::string listener_read_from(const std::string& url) {
  return describe(input_config({url}).listeners.at(0));
}

TEST_CASE("the defaults listen nowhere") {
  CHECK_THAT(
      describe(load_config({.dir = "here"})),
      mentions("dir=\"here\" listen=[] plugins=[] batch.max_delay=100ms batch.max_records=4096 "
               "key.interval=1min key.threshold=1000000 key.urgent=[] key.passphrase_file=none "
               "store.max_size=none "
               "input.max_message=64KiB input.max_connections=8192 input.max_connections_per_host=6144 "
               "input.max_buffered=64MiB input.handshake_timeout=10s input.idle_timeout=never"));
}

TEST_CASE("the example file states the defaults") {
  std::istringstream example(file_content(RATCHETLOG_SOURCE_DIR "/packaging/ratchetlog.toml"));
  std::string uncommented;
  for (std::string line; std::getline(example, line) && line != "#[[listener]]";) {
    uncommented += (line.starts_with('#') && !line.starts_with("# ") ? line.substr(1) : line) + "\n";
  }
  CHECK_THAT(uncommented, mentions("\nmax_delay"));
  CHECK(describe(config_from(uncommented)) == describe(config_from("listen = ['journal://']")));
}

TEST_CASE("the command line overrides the file") {
  const std::string file = R"(
    listen = ["udp://127.0.0.1", {url = "unix:///run/x", mode = 0o660}]
    [key]
    interval = "5min"
    threshold = 10_000
    urgent = ["a", "b"]
    [store]
    max_size = "1.5 GB"
    [[listener]]
    url = "tcp://[::1]:601"
    allow = ["10.1.2.3/8", "::1"]
    timezone = "Asia/Tokyo"
  )";
  const Config config =
      config_from(file, {"key.interval=1h", "key.urgent=Accepted key, for root"}, {"relp://localhost"});
  CHECK(config.key.interval == kHour);
  CHECK(config.key.threshold == 10'000);
  CHECK(config.key.urgent == Strings{"Accepted key, for root"});
  CHECK(config.store.max_size == 1'500'000'000);
  CHECK_THAT(
      describe(config),
      mentions(R"(listen=["udp://127.0.0.1:514","unix:///run/x?mode=0660",)"
               R"("tcp://[::1]:601?allow=10.0.0.0/8,::1/128&timezone=Asia/Tokyo","relp://localhost:2514"])"));
  CHECK(config_from(file, {"listen=[]"}).input.listeners.empty());
  CHECK(config_from(file, {R"(key.urgent=["x", 'y'])"}).key.urgent == Strings{"x", "y"});
}

TEST_CASE("a relative path starts from the file's folder") {
  const ScratchFolder folder;
  set_file_content(folder / "r.toml", "dir = 'log'\nlisten = 'unix://in.sock'");
  const Config config = load_config({.file = folder / "r.toml"});
  CHECK(config.dir == folder / "log");
  CHECK(config.input.listeners.at(0).path == folder / "in.sock");
}

TEST_CASE("conf.d follows the file, in the order of its names") {
  const ScratchFolder folder;
  std::filesystem::create_directory(folder / "conf.d");
  const auto load = [&] { return load_config({.file = folder / "r.toml"}); };
  set_file_content(folder / "r.toml", "listen = 'udp://a:1'\nkey.threshold = 1\nkey.interval = '7s'");
  set_file_content(folder / "conf.d/20-b.toml", "key.threshold = 3\nlisten = 'unix://in.sock'");
  set_file_content(folder / "conf.d/10-a.toml", "key.threshold = 2");
  for (const char* litter : {"30.toml~", "30.toml.dpkg-old", ".#30.toml", "README"}) {
    set_file_content(folder / "conf.d" / litter, "not TOML");
  }
  CHECK(load().key.threshold == 3);
  CHECK(load().key.interval == 7 * kSecond);
  CHECK(load().input.listeners.at(1).path == folder / "conf.d/in.sock");

  set_file_content(folder / "conf.d/15.toml", "listen = []");
  CHECK(load().input.listeners.size() == 1);
  set_file_content(folder / "conf.d/15.toml", "\nkey.treshold = 1");
  CHECK_THROWS_WITH(load(), mentions(R"(conf.d/15.toml:2: unknown key "key.treshold")"));
  set_file_content(folder / "conf.d/40.conf", "");
  CHECK_THROWS_WITH(load(), mentions("40.conf: only names that end in .toml"));
  if (geteuid() == 0 && chown((folder / "conf.d").c_str(), 4242, 4242) == 0) {
    CHECK_THROWS_WITH(load(), mentions("belongs to neither root nor the owner"));
  }
}

TEST_CASE("a file is read as editors save it") {
  const std::string plain = "[key]\r\ninterval = \"7s\" # why\r\n";
  std::string little = "\xff\xfe";
  std::string big = "\xfe\xff";
  for (const char c : plain) {
    little += {c, '\0'};
    big += {'\0', c};
  }
  for (const auto& content : {plain, "\xef\xbb\xbf" + plain, little, big}) {
    CHECK(config_from(content).key.interval == 7 * kSecond);
  }
}

TEST_CASE("an error names the line, the key and the cause") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\n[key]\nintervall = '1s'",
       R"(r.toml:3: unknown key "key.intervall"; the nearest valid key is "key.interval")"},
      {"max_delay = '1s'", R"(the nearest valid key is "batch.max_delay")"},
      {"[batch]\nlisten = []", R"("listen", which goes above the first [section])"},
      {"key.interval = 60", R"(r.toml:1: key.interval: "60" is not a time with a unit)"},
      {"\nkey.interval = 60s", "go in straight quotes"},
      {"key.interval = '99ms'", "99ms is not from 100ms to 366d"},
      {"key.threshold = -1", "not a whole number from 1"},
      {"key.threshold = true", "takes one string or number"},
      {"key.urgent = [\n'a',\n'']", "r.toml:3: key.urgent: the value is empty"},
      {"batch.max_records = 65537", "from 1 to 65536"},
      {"input.max_message = '2MiB'", "2MiB is not from 16B to 1MiB"},
      {"input.max_message = '65.536'", "is not a size"},
      {"metrics.listen = 9514", "is not HOST:PORT"},
      {"metrics.listen = 'http://a:1/metrics'", "is not HOST:PORT"},
      {"metrics.listen = 'http://a:1'", "is not HOST:PORT"},
      {"store.retention = '90 moons'", "store.retention"},
      {"listen = ['tcp://a:1', 'tcp://a:1']", "tcp://a:1 is given twice"},
      {"[[listener]]\nallow = ['::1']", "needs a url"},
      {"[[listener]]\nurl = 'udp://a'\nalow = 1",
       R"(r.toml:3: unknown key "alow"; the nearest valid key is "allow")"},
      {"[[listener]]\nurl = 'udp://a'\nallow = []", "the list is empty"},
      {"# caf\xe9\n", "save the file as UTF-8"},
      {"\"\\u001b[2J\" = 1", R"(unknown key "\x1b[2J")"},
  };
  for (const auto& each : cases) CHECK_THROWS_WITH(config_from(each.first), mentions(each.second));
  CHECK_THROWS_WITH(config_from("", {"key.interval"}), mentions("is not KEY=VALUE"));
  CHECK_THROWS_WITH(load_config({.file = "/nonexistent/r.toml"}),
                    "/nonexistent/r.toml: No such file or directory");
}

TEST_CASE("a listener's URL carries its options") {
  const std::string file = RATCHETLOG_SOURCE_DIR "/LICENSE";
  const std::string tls = "tls://a:1?cert=" + percent_encode(file) + "&key=" + percent_encode(file);
  const std::string sha1 = "00:11:22:33:44:55:66:77:88:99:AA:BB:CC:DD:EE:FF:00:11:22:33";
  CHECK(listener_read_from("TCP://:514/") == "tcp://*:514");
  CHECK(listener_read_from("unix:///a%20b%3f") == "unix:///a%20b%3F");
  CHECK(listener_read_from("journal://?start=now") == "journal://?start=now");
  for (const auto& form :
       Strings{"sha-1:" + sha1, "SHA1:" + sha1, "00112233445566778899aabbccddeeff00112233"}) {
    CHECK_THAT(listener_read_from(std::string(tls).append("&fingerprints=").append(form)),
               mentions("&fingerprints=sha-1:" + sha1));
  }

  const std::vector<std::pair<std::string, std::string>> bad{
      {"127.0.0.1:514", "does not start with udp://"},
      {"udp://::1:514", "goes in brackets"},
      {"udp://514", "does not end in HOST:PORT"},
      {"udp://a:65536", "from 0 to 65535"},
      {"udp://a?allow=10.0.0.0/33", "from 0 to 32"},
      {"udp://a?allow=example.org", "is not an address"},
      {"udp://a?allow=", "the value is empty"},
      {"udp://a?timezone=Mars/Olympus", "Mars/Olympus"},
      {"tcp://a?cert=" + file, "does not apply to tcp://"},
      {"tls://a", "needs a certificate"},
      {"tls://a?cert=/nonexistent", "/nonexistent: No such file"},
      {tls + "&names=a", "`names` needs `ca`"},
      {tls + "&names=a.*.org", "neither a name nor a pattern"},
      {tls + "&fingerprints=sha-256:AB", "is not a SHA-256 or SHA-1 fingerprint"},
  };
  for (const auto& each : bad) CHECK_THROWS_WITH(listener_read_from(each.first), mentions(each.second));
}

TEST_CASE("a network holds its own addresses") {
  const auto holds = [](const char* network, const char* host) {
    return Network::parse(network).contains(resolve(host, 0).front().ip());
  };
  CHECK(holds("10.0.0.0/9", "10.127.255.255"));
  CHECK_FALSE(holds("10.0.0.0/9", "10.128.0.0"));
  CHECK(holds("10.0.0.1", "::ffff:10.0.0.1"));
  CHECK(holds("2001:db8::/32", "2001:db8:1::1"));
  CHECK_FALSE(holds("2001:db8::/32", "2001:db9::1"));
  CHECK_FALSE(holds("0.0.0.0/0", "::1"));
  CHECK_FALSE(holds("::/0", "10.0.0.1"));
}

}  // namespace
}  // namespace ratchetlog::test
