// The parts of forwarding that depend on time, or on values at their limits.
#include <nlohmann/json.hpp>

#include "daemon/output/forward/format/event_format.hpp"
#include "daemon/output/forward/format/text.hpp"
#include "daemon/output/forward/send/http_answers.hpp"
#include "daemon/output/forward/send/relp_client.hpp"
#include "daemon/output/forward/send/tcp_window.hpp"
#include "schema/base/calendar.hpp"
#include "schema/base/unicode.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::forward {
namespace {

std::string event_for(Format format, std::string_view message, std::string_view sd) {
  const Record record{.raw = message, .message = {0, static_cast<std::uint32_t>(message.size())}, .sd = sd};
  std::string event;
  make_format({.format = format, .max_size = 2048}, "log")->append(event, 7, record);
  return event;
}

}  // namespace

TEST_CASE("plain TCP confirms an event some time after it was acknowledged") {
  TcpWindow window(2 * kSecond, 1000);
  window.add(1, 10, 100, 0);
  CHECK(window.advance(99, kMinute) == std::nullopt);
  CHECK(window.advance(100, kMinute) == std::nullopt);
  CHECK(window.advance(100, kMinute + 2 * kSecond - 1) == std::nullopt);
  CHECK(window.first_doubted_seal(kMinute) == std::nullopt);
  CHECK(window.advance(100, kMinute + 2 * kSecond) == 10);
  CHECK(window.is_confirmed());
  CHECK(window.first_doubted_seal(2 * kMinute) == 1);
  CHECK(window.first_doubted_seal(kMinute + TcpWindow::kLongestDoubt) == std::nullopt);
}

TEST_CASE("what a stalled receiver may still buffer is not confirmed, and a reset doubts no more than that") {
  TcpWindow window(2 * kSecond, 1000);
  for (std::int64_t seal = 1; seal <= 4; ++seal)
    window.add(seal, 10 * seal, static_cast<std::uint64_t>(600 * seal), 0);
  CHECK(window.advance(1800, 0) == std::nullopt);
  CHECK(window.advance(1800, kMinute) == 10);
  CHECK(window.advance(2400, kMinute) == 30);
  CHECK(window.first_doubted_seal(kMinute) == 3);
}

TEST_CASE("a syslog event that is too long keeps its number, whole characters and valid structured data") {
  std::string message;
  while (message.size() < 3000) message += "\xe2\x82\xac";
  const std::string event = event_for(Format::kSyslog, message, R"({"a":{"b":"c"}})");
  CHECK(event.size() <= 2048);
  CHECK(event.size() > 2040);
  CHECK(is_utf8(event));
  CHECK_THAT(event, test::mentions(R"(seq="7")") && test::mentions(R"( cut="true"][a b="c"] )"));

  const std::string long_field = R"({"a":{"b":")" + message + R"("}})";
  CHECK(event_for(Format::kSyslog, "kept", long_field).ends_with(R"( cut="true"] kept)"));
}

TEST_CASE("structured data of any shape becomes elements with valid names") {
  const char* sd =
      R"({"n":1,"a \"]":{"x":{"y":[1,"},"]},"":"z"},"\u0072atchetlog@32473":{"seq":"1"},"l":["u","v"]})";
  CHECK_THAT(
      event_for(Format::kSyslog, "m", sd),
      test::mentions(
          R"("][a___ x.y="1" x.y="}," _="z"][relayed@32473 seq="1"][fields@32473 n="1" l="u" l="v"] m)"));
}

TEST_CASE("an attribute that is both in a record's text and in its structured data is forwarded once") {
  const std::string_view raw = R"({"flags":1,"resource":{"host.name":"web1"}} paid)";
  const Record record{.raw = raw,
                      .message = {static_cast<std::uint32_t>(raw.size() - 4), 4},
                      .sd = R"({"resource":{"host.name":"web1"}})"};
  std::string event;
  make_format({.format = Format::kSyslog, .max_size = 2048}, "log")->append(event, 7, record);
  CHECK(event.ends_with(R"("][resource host.name="web1"][fields@32473 flags="1"] paid)"));
}

TEST_CASE("max_size cuts a JSON event's message and fields, and says so") {
  const auto event = nlohmann::json::parse(event_for(Format::kJson, std::string(3000, 'x'), R"({"a":"b"})"));
  CHECK(event.at("message").get<std::string>().size() == 2048);
  CHECK(event.at("cut") == true);
  CHECK_FALSE(event.contains("fields"));
}

TEST_CASE("an instant is written the same way from the cache") {
  InstantWriter writer;
  for (const Micros instant :
       {Micros{0}, Micros{999'999}, Micros{1}, kSecond, Micros{-1}, 20'000 * kDay + 123'456}) {
    std::string text;
    writer.append(text, instant);
    CHECK(text == format_instant(instant));
  }
}

TEST_CASE("Retry-After is seconds or a date, and at most an hour") {
  CHECK(read_retry_after("120", 0) == 2 * kMinute);
  CHECK(read_retry_after("Thu, 01 Jan 1970 00:03:00 GMT", kMinute) == 2 * kMinute);
  CHECK(read_retry_after("Thu, 01 Jan 1970 00:03:00 GMT", kDay) == 0);
  CHECK(read_retry_after("9223372036854775807", 0) == kHour);
  CHECK(read_retry_after("soon", 0) == 0);
}

TEST_CASE("a RELP reply counts only for the command that is next") {
  RelpClient client;
  std::string frames;
  client.append_command(frames, "syslog", "a");
  client.append_command(frames, "syslog", "b");
  CHECK(frames == "1 syslog 1 a\n2 syslog 1 b\n");
  const auto ignore = [](std::string_view) {};
  CHECK_THROWS_WITH(client.feed(GENERATE("2 rsp 6 200 OK\n", "HTTP/1.1 400 Bad Request\n"), ignore),
                    test::mentions("RELP"));
  CHECK(client.unanswered() == 2);
}

}  // namespace ratchetlog::forward
