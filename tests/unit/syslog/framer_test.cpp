#include "daemon/parse/framer.hpp"

#include <random>

#include "tests/unit/syslog/cases.hpp"

namespace ratchetlog {
namespace {

using Frames = std::vector<std::string>;
using namespace std::string_literals;

// A frame that was cut reads "start...LENGTH".
Frames frames_in_chunks(std::string_view stream, std::size_t first, std::size_t later, std::size_t limit) {
  Frames frames;
  const auto collect = [&](const Frame& frame) {
    frames.emplace_back(frame.bytes);
    if (frame.full_length != 0) frames.back() += "..." + std::to_string(frame.full_length);
  };
  Framer framer(limit);
  for (std::size_t start = 0, size = first; start < stream.size(); start += size, size = later) {
    framer.feed(std::string(stream.substr(start, size)), collect);
  }
  framer.finish(collect);
  CHECK(framer.buffered() == 0);
  return frames;
}

// Also checks that no way of splitting the stream changes them.
Frames frames_of(const std::string& stream, std::size_t limit = 65536) {
  Frames whole = frames_in_chunks(stream, stream.size(), 1, limit);
  for (std::size_t size = 1; size < std::min<std::size_t>(stream.size(), 300); ++size) {
    CAPTURE(size);
    REQUIRE(frames_in_chunks(stream, size, size, limit) == whole);
    REQUIRE(frames_in_chunks(stream, size, stream.size(), limit) == whole);
  }
  return whole;
}

TEST_CASE("the shared streams give their records") {
  const auto path = test::shared_data("data/syslog/streams.jsonl");
  if (!path) return;
  for (const std::string& line : test::lines_of(*path)) {
    const auto sample = nlohmann::json::parse(line);
    Frames expected;
    for (const auto& record : sample["records_b64"]) expected.push_back(test::from_base64(record));
    CAPTURE(sample["name"].dump());
    CHECK(frames_of(test::from_base64(sample["stream_b64"])) == expected);
  }
}

TEST_CASE("LF, CRLF and NUL end a line, and any other CR is content") {
  CHECK(frames_of("a\nb\r\nc\0\r\n\n\0d\re\r\r\nf\r\0g\r"s) == Frames{"a", "b", "c", "d\re\r", "f\r", "g\r"});
}

TEST_CASE("all within a count is content") {
  CHECK(frames_of("9 <1>a\nb\0\r\n3 <2>\n<3>c\n"s) == Frames{"<1>a\nb\0\r\n"s, "<2>", "<3>c"});
}

TEST_CASE("a line that starts with digits is not a count") {
  const std::string line =
      GENERATE("404 not found", "12", "12 ", "12 <", "12 <b>bold", "12 <1234>x", "012 <1>x", "2 <13>x",
               "1234567890 <1>x", "192.0.2.1 - - GET", "7: %LINK-3-UPDOWN");
  CHECK(frames_of(line + "\r\n" + line) == Frames{line, line});
}

TEST_CASE("a counted frame without a PRI leaves the frames after it alone") {
  CHECK(frames_of("4 <1>a5 hello4 <2>b") == Frames{"<1>a", "hello", "<2>b"});
  CHECK(frames_of("4 <1>a9 two\nlines4 <2>b") == Frames{"<1>a", "two\nlines", "<2>b"});
  CHECK(frames_of("5 hello4 <1>a4 <2>b") == Frames{"hello", "<1>a", "<2>b"});
  CHECK(frames_of("<1>a\n5 hello1 x4 <2>b<3>c\n") == Frames{"<1>a", "hello", "x", "<2>b", "<3>c"});
  CHECK(frames_of("5 hello5 world") == Frames{"hello", "world"});
  CHECK(frames_of("1 a1 b1 c8 d\n<1>e\nf") == Frames{"a", "b", "c", "d\n<1>e\nf"});
  CHECK(frames_of("4 <1>a50 cut") == Frames{"<1>a", "cut...50"});
  CHECK(frames_of("4 <1>a90 " + std::string(90, 'x') + "4 <2>b", 4) == Frames{"<1>a", "xxxx...90", "<2>b"});
  CHECK(frames_of("3 abc90 " + std::string(90, 'x') + "4 <2>b", 4) == Frames{"abc", "xxxx...90", "<2>b"});
}

TEST_CASE("a frame is delivered as soon as its framing is clear") {
  const auto [stream, last] = GENERATE(std::pair("4 <1>a5 hello", "hello"), std::pair("1 a1 b1 c", "c"),
                                       std::pair("404 not found\n", "404 not found"),
                                       std::pair("4 <1>a404 not found\n<2>b\n", "<2>b"));
  std::string delivered;
  Framer(100).feed(stream, [&](const Frame& frame) { delivered = frame.bytes; });
  CHECK(delivered == last);
}

TEST_CASE("a line that fits a count by chance stays a line") {
  CHECK(frames_of("3 of 5 disks\n10 items sold\n10 items sold") ==
        Frames{"3 of 5 disks", "10 items sold", "10 items sold"});
  CHECK(frames_of("4 <1>a404 not found\n4 <2>b") == Frames{"<1>a", "404 not found", "<2>b"});
  CHECK(frames_of("4 <1>a404 not found\n") == Frames{"<1>a", "404 not found"});
  CHECK(frames_of("4 <1>a\n3 of 5 disks\n") == Frames{"<1>a", "3 of 5 disks"});
}

TEST_CASE("no mix of counts and lines depends on how it is split") {
  const Frames parts{"1 ", "2 ", "5 ", "12 ", "40 ", "<1>", "<", "a", "bcd", "\n", "7"};
  std::minstd_rand random(1);
  for (int run = 0; run < 300; ++run) {
    std::string stream;
    for (int part = 0; part < 24; ++part) stream += parts[random() % parts.size()];
    CAPTURE(stream);
    frames_of(stream, run % 2 == 0 ? 3 : 100);
  }
}

TEST_CASE("the tail of an oversize message is never a record") {
  CHECK(frames_of("<1>abcde5 <2>fg\r\n<3>next\n", 8) == Frames{"<1>abcde...15", "<3>next"});
  CHECK(frames_of("15 <1>abcde\n<2>fg\n7 <3>next", 8) == Frames{"<1>abcde...15", "<3>next"});
  CHECK(frames_of("<1>abcde\r\n<1>abcdef\n<1>abcdefg", 8) ==
        Frames{"<1>abcde", "<1>abcde...9", "<1>abcde...10"});
  CHECK(frames_of("123456 x\n5 <13>a", 2) == Frames{"12...8", "<1...5"});
}

TEST_CASE("a counted frame that the stream cuts short keeps its announced length") {
  CHECK(frames_of("50 <1>abc") == Frames{"<1>abc...50"});
}

TEST_CASE("a framer holds at most one message, and nothing between frames") {
  Framer framer(100);
  std::uint64_t length = 0;
  const auto note = [&](const Frame& frame) { length = frame.full_length; };
  for (int i = 0; i < 1000; ++i) framer.feed(std::string(70, 'x'), note);
  CHECK(framer.buffered() == 100);
  framer.feed("\n", note);
  CHECK(framer.buffered() == 0);
  CHECK(length == 70'000);
}

}  // namespace
}  // namespace ratchetlog
