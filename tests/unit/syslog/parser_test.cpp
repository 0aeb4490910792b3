#include "daemon/parse/parser.hpp"

#include "schema/base/calendar.hpp"
#include "tests/unit/syslog/cases.hpp"

namespace ratchetlog {
namespace {

using Json = nlohmann::json;

// The fields that are present, under the names that senders.txt uses.
Json parsed_fields(const std::string& raw, const std::string& transport = "udp") {
  static SyslogParser parser(TimeZone::named("UTC"));  // Shared, to show that nothing carries over.
  static Record record;
  record.received_at = to_instant({.year = 2025, .month = 6, .day = 1, .hour = 12}).value();
  record.transport = transport == "unix" ? Transport::kUnix : Transport::kUdp;
  record.raw = raw;
  parser.parse(record);
  REQUIRE(record.well_formed());

  Json fields = Json::object();
  const auto add = [&](const char* name, Slice slice) {
    if (!slice.empty()) fields[name] = record.text(slice);
  };
  add("host", record.host);
  add("app", record.app);
  add("procid", record.procid);
  add("msgid", record.msgid);
  add("message", record.message);
  if (record.priority) fields["pri"] = *record.priority;
  if (record.event_time) fields["time"] = format_instant(*record.event_time);
  if (!record.sd.empty()) fields["sd"] = Json::parse(record.sd);
  return fields;
}

std::string without_trailing(std::string text, const std::string& bytes) {
  return text.erase(text.find_last_not_of(bytes) + 1);
}

TEST_CASE("each sender's message gives exactly the listed fields") {
  const auto lines = test::lines_of(RATCHETLOG_SOURCE_DIR "/tests/unit/syslog/senders.txt");
  for (std::size_t i = 1; i < lines.size(); ++i) {
    if (!lines[i].starts_with("  {")) continue;
    CAPTURE(lines[i - 1]);
    const auto raw = Json::parse('"' + lines[i - 1] + '"').get<std::string>();
    Json expected = Json::parse(lines[i]);
    const std::string transport = expected.value("transport", "udp");
    expected.erase("transport");
    if (expected.contains("message")) {
      const std::size_t start = raw.find(expected["message"].get<std::string>());
      expected["message"] = without_trailing(raw.substr(start), {'\n', '\0'});
    }
    CHECK(parsed_fields(raw, transport).dump() == expected.dump());
  }
}

TEST_CASE("the shared messages give their fields") {
  const auto path = test::shared_data("data/syslog/messages.jsonl");
  if (!path) return;
  for (const std::string& line : test::lines_of(*path)) {
    const Json sample = Json::parse(line);
    Json fields = parsed_fields(test::from_base64(sample["raw_b64"]), sample["transport"]);
    fields["event_time"] = fields.value("time", Json());
    if (fields.contains("pri")) {
      fields["facility"] = fields["pri"].get<int>() / 8;
      fields["severity"] = fields["pri"].get<int>() % 8;
    }
    for (const auto& expected : sample["expect"].items()) {
      CAPTURE(line, expected.key());
      if (expected.key() == "message_contains") {
        CHECK_THAT(fields["message"].get<std::string>(), test::mentions(expected.value()));
      } else {
        CHECK(fields[expected.key()].dump() == expected.value().dump());
      }
    }
  }
}

TEST_CASE("host, pid and message agree with Loghub's labels for OpenSSH") {
  const auto folder = test::shared_data("data/loghub");
  if (!folder) return;
  const auto lines = test::lines_of(*folder / "OpenSSH_2k.log");
  const auto labels = test::lines_of(*folder / "OpenSSH_2k.log_structured.csv");
  REQUIRE(lines.size() == 2000);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Json fields = parsed_fields(lines[i]);
    // The labels have lost their trailing spaces.
    std::string content = without_trailing(fields.at("message"), " ");
    if (content.find(',') != std::string::npos) content.insert(0, "\"").append("\"");
    std::string columns = ',' + fields.at("host").get<std::string>();
    columns.append(",")
        .append(fields.at("procid").get<std::string>())
        .append(",")
        .append(content)
        .append(",E");
    CHECK_THAT(labels.at(i + 1), test::mentions(columns));
  }
}

TEST_CASE("every line of Loghub's Linux log has its host and time") {
  const auto path = test::shared_data("data/loghub/Linux_2k.log");
  if (!path) return;
  for (const std::string& line : test::lines_of(*path)) {
    CAPTURE(line);
    const Json fields = parsed_fields(line);
    CHECK(fields.value("host", "") == "combo");
    CHECK(fields.contains("time"));
  }
}

TEST_CASE("a name too long for a record stays in the message") {
  const std::string longest(Record::kMaxName, 'a');
  CHECK(parsed_fields("<13>1 - " + longest + " app - - - text")["host"] == longest);
  for (const std::string start : {"<13>1 - ", "<13>May 20 08:00:01 ", "<13>May 20 08:00:01 web1 app["}) {
    for (const std::string end : {" app - - - text", ": text", "]: text"}) {
      const Json fields = parsed_fields(std::string(start).append(longest).append("b").append(end));
      CHECK_THAT(fields.at("message").get<std::string>(), test::mentions(longest + "b"));
    }
  }
}

TEST_CASE("bytes in structured data that are not UTF-8 are replaced") {
  const auto value = [](const std::string& bytes) {
    return parsed_fields("<13>1 - - - - - [a x=\"" + bytes + "\"]")["sd"]["a"]["x"].get<std::string>();
  };
  CHECK(value("gr\xfc\xdf") == "gr\uFFFD\uFFFD");
  CHECK(value("\xc0\x80") == "\uFFFD\uFFFD");                      // Overlong.
  CHECK(value("\xed\xa0\x80") == "\uFFFD\uFFFD\uFFFD");            // A surrogate.
  CHECK(value("\xf4\x90\x80\x80") == "\uFFFD\uFFFD\uFFFD\uFFFD");  // Past U+10FFFF.
  CHECK(value("\u20AC\U0001F512") == "\u20AC\U0001F512");
}

TEST_CASE("structured data whose JSON would not fit in a record stays in the message") {
  const std::string element = "[a x=\"" + std::string(Record::kMaxRaw / 2, '\x01') + "\"]";
  const Json fields = parsed_fields("<13>1 - - - - - " + element);
  CHECK_FALSE(fields.contains("sd"));
  CHECK(fields.at("message").get<std::string>().size() == element.size());
}

}  // namespace
}  // namespace ratchetlog
