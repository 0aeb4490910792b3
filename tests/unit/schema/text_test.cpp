#include <nlohmann/json.hpp>

#include <random>

#include "schema/base/codecs.hpp"
#include "schema/base/escape.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {

TEST_CASE("nothing that could steer a terminal is printed as it is") {
  CHECK(printable("a\nb\r\x1b[2J\x7f") == R"(a\nb\r\x1b[2J\x7f)");
  CHECK(printable("\xc2\x9b \xe2\x80\xa8") == R"(\u009b \u2028)");
  CHECK(printable("\x9b \xc0\x9b \xed\xa0\x80 \xe2\x82") == R"(\x9b \xc0\x9b \xed\xa0\x80 \xe2\x82)");
  CHECK(printable("Zürich\t5 € \"C:\\x\"") == "Zürich\t5 € \"C:\\x\"");
}

TEST_CASE("any bytes make a valid JSON string, and valid text survives") {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string bytes(random() % 8, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    std::string json;
    append_json_string(json, bytes);
    REQUIRE(nlohmann::json::accept(json));
  }
  const std::string text("\"\\\n\0 Zürich \xf0\x9f\x94\x92", 17);
  std::string json;
  append_json_string(json, text);
  CHECK(nlohmann::json::parse(json) == text);
}

TEST_CASE("stored JSON is put on one harmless line") {
  std::string json;
  append_json_text(json, "{\n\"a\": \"\\\"\x7f\xc2\x9b\"}");
  CHECK(json == R"({"a": "\"\u007f\u009b"})");
}

TEST_CASE("decoders refuse a second spelling") {
  CHECK(from_base64("YQ==") == Buffer{'a'});
  CHECK_FALSE(from_base64("AAA\xf9"));
  for (const char* text : {"YQ", "YR==", "YQ== ", "Y Q=="}) CHECK_FALSE(from_base64(text));
  CHECK(parse_count("9223372036854775807") == INT64_MAX);
  for (const char* text : {"", "-1", "+1", "1 ", "9223372036854775808"}) CHECK_FALSE(parse_count(text));
  CHECK_FALSE(digest_from_hex(std::string(63, 'a') + "g"));
}

}  // namespace ratchetlog::test
