#include "daemon/input/file/text_lines.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog {
namespace {

using Lines = std::vector<std::string>;
using namespace std::string_literals;

// Gives its bytes in pieces, as a pipe may.
class Trickle : public Source {
 public:
  Trickle(std::string_view bytes, std::size_t piece) : bytes_(bytes), piece_(piece) {}

  std::string_view next() override {
    const std::string_view piece = bytes_.substr(0, piece_);
    bytes_.remove_prefix(piece.size());
    return piece;
  }

 private:
  std::string_view bytes_;
  std::size_t piece_;
};

Lines lines_in_pieces(const std::string& file, std::size_t piece, bool force = false) {
  Lines lines;
  TextLines text(std::make_unique<Trickle>(file, piece), force);
  while (text.read_some([&](const Frame& line) { lines.emplace_back(line.bytes); })) {
  }
  return lines;
}

// Also checks that the size of the pieces makes no difference.
Lines lines_in(const std::string& file) {
  Lines whole = lines_in_pieces(file, file.size());
  for (const std::size_t piece : {1U, 2U, 3U, 7U}) CHECK(lines_in_pieces(file, piece) == whole);
  return whole;
}

template <typename Unit>
std::string bytes_of(std::basic_string_view<Unit> text, bool big_endian) {
  std::string bytes;
  for (const Unit unit : text) {
    for (std::size_t i = 0; i < sizeof(Unit); ++i) {
      bytes += static_cast<char>(unit >> (8 * (big_endian ? sizeof(Unit) - 1 - i : i)));
    }
  }
  return bytes;
}

// "one\n", from gzip -n and from zstd.
std::string gzip_of_one() {
  return "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\xcb\xcf\x4b\xe5\x02\x00\x9f\xa8\x17\xf8\x04\x00\x00\x00"s;
}
std::string zstd_of_one() { return "\x28\xb5\x2f\xfd\x04\x58\x21\x00\x00\x6f\x6e\x65\x0a\xdf\x16\x68\x09"s; }

TEST_CASE("line endings, empty lines and a byte order mark are not content") {
  const Lines expected{"one", " ", "two"};
  CHECK(lines_in("one\n \ntwo\n") == expected);
  CHECK(lines_in("\xef\xbb\xbfone\r\n\r\n \r\n\ntwo") == expected);
  CHECK(lines_in("one\r\r \rtwo\r") == expected);
  CHECK(lines_in("").empty());
}

TEST_CASE("in a file, a count, a NUL, a lone CR and Latin-1 are content") {
  CHECK(lines_in("4 <1>a<2>b\nc\0d\re\ngr\xfc\xdf\n"s) == Lines{"4 <1>a<2>b", "c\0d\re"s, "gr\xfc\xdf"});
}

TEST_CASE("no run of NULs is long enough to hide the line after it") {
  const std::string hole(3 << 20, '\0');
  CHECK(lines_in_pieces(hole + "one\n" + hole + "two\n" + hole, 1 << 16) == Lines{"one", "two"});
}

TEST_CASE("UTF-16 and UTF-32 become UTF-8") {
  const bool big_endian = GENERATE(false, true);
  // One byte of U+010A is a line feed.
  const Lines expected{"first line", "\u00FC\u010A\u20AC\U0001F512"};
  CHECK(lines_in(bytes_of<char16_t>(u"\uFEFFfirst line\r\n\u00FC\u010A\u20AC\U0001F512\r\n", big_endian)) ==
        expected);
  CHECK(lines_in(bytes_of<char16_t>(u"first line\r\n\u00FC\u010A\u20AC\U0001F512", big_endian)) == expected);
  CHECK(lines_in(bytes_of<char32_t>(U"\uFEFFfirst line\n\u00FC\u010A\u20AC\U0001F512\n", big_endian)) ==
        expected);
}

TEST_CASE("half a character of UTF-16 is replaced, and takes nothing with it") {
  CHECK(lines_in("\xff\xfe\x00\xd8\n\0x\0\x00\xdcy\0z"s) == Lines{"\uFFFD", "x\uFFFDy\uFFFD"});
}

TEST_CASE("a UTF-32 unit that is no character is replaced") {
  CHECK(lines_in("\xff\xfe\0\0x\0\0\0\0\0\x11\0y\0\0\0\0\xd8\0\0z\0\0\0!\0"s) ==
        Lines{"x\uFFFDy\uFFFDz\uFFFD"});
}

TEST_CASE("compressed files may be joined and padded, but not cut or damaged") {
  const std::string packed = GENERATE(gzip_of_one(), zstd_of_one());
  CHECK(lines_in(packed + packed + std::string(20, '\0')) == Lines{"one", "one"});
  for (std::size_t size = 4; size < packed.size(); ++size) {
    CHECK_THROWS_WITH(lines_in(packed.substr(0, size)), test::mentions("data is cut short"));
  }
  std::string damaged = packed;
  damaged[damaged.size() - 6] ^= 1;
  CHECK_THROWS_WITH(lines_in(damaged), test::mentions("data is damaged"));
  CHECK_THROWS_WITH(lines_in(packed + "more text\n"), test::mentions("data is damaged"));
}

// `content`, of under 32 bytes, as it is, in a frame that asks for a window of 2^window_log bytes.
std::string zstd_frame(const std::string& content, int window_log) {
  return "\x28\xb5\x2f\xfd\x00"s + static_cast<char>((window_log - 10) << 3) +
         static_cast<char>(content.size() << 3 | 1U) + "\0\0"s + content;
}

TEST_CASE("zstd data may ask for 128 MiB, in one of its layers") {
  const std::string largest = zstd_frame("one\n", 27);
  CHECK(lines_in(largest + largest) == Lines{"one", "one"});
  CHECK(lines_in(zstd_frame(largest, 23)) == Lines{"one"});
  CHECK(lines_in(zstd_frame(zstd_frame("one\n", 23), 27)) == Lines{"one"});

  CHECK_THROWS_WITH(lines_in(zstd_frame("one\n", 28)), test::mentions("window over 128 MiB"));
  CHECK_THROWS_WITH(lines_in(largest + zstd_frame("one\n", 31)), test::mentions("zstd -dc --long=31"));
  CHECK_THROWS_WITH(lines_in(zstd_frame(largest, 27)), test::mentions("together take over 160 MiB"));
  const std::string of_version_7 = "\x27\xb5\x2f\xfd\x00\x88\x40\x00\x04one\n\xc0\x00\x00"s;
  CHECK_THROWS_WITH(lines_in_pieces(largest + of_version_7, 100), test::mentions("data is damaged"));
}

TEST_CASE("what is not text is refused unless forced") {
  const std::string program = "\177ELF\2\1\1\0\0\0\0\0\0\0\0\0\3"s;
  CHECK_THROWS_WITH(lines_in(program), test::mentions("does not look like text"));
  CHECK(lines_in_pieces(program, 5, true) == Lines{program});
  CHECK_THROWS_WITH(lines_in("\xfd\x37zXZ"), test::mentions("xzcat FILE"));
}

}  // namespace
}  // namespace ratchetlog
