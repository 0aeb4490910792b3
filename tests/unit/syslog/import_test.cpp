#include "daemon/input/file/rotated_name.hpp"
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

Lines lines_in_pieces(const std::string& file, std::size_t piece, const TextOptions& options = {}) {
  Lines lines;
  TextLines text(std::make_unique<Trickle>(file, piece), options);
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

// "one\n", from gzip -n, zstd, xz -0 and bzip2 -1.
std::string gzip_of_one() {
  return "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\xcb\xcf\x4b\xe5\x02\x00\x9f\xa8\x17\xf8\x04\x00\x00\x00"s;
}
std::string zstd_of_one() { return "\x28\xb5\x2f\xfd\x04\x58\x21\x00\x00\x6f\x6e\x65\x0a\xdf\x16\x68\x09"s; }
std::string xz_of_one() {
  return "\xfd\x37\x7a\x58\x5a\x00\x00\x04\xe6\xd6\xb4\x46\x02\x00\x21\x01\x0c\x00\x00\x00\x8f\x98\x41\x9c"
         "\x01\x00\x03\x6f\x6e\x65\x0a\x00\xf5\x5c\xbb\x56\x1f\xc6\xfd\x86\x00\x01\x1c\x04\x6f\x2c\x9c\xc1"
         "\x1f\xb6\xf3\x7d\x01\x00\x00\x00\x00\x04\x59\x5a"s;
}
std::string bzip2_of_one() {
  return "\x42\x5a\x68\x31\x31\x41\x59\x26\x53\x59\x78\x13\xc0\x82\x00\x00\x01\xc1\x00\x00\x10\x02\x01\xa0"
         "\x00\x21\x9a\x68\x33\x4d\x0c\xbc\x5d\xc9\x14\xe1\x42\x41\xe0\x4f\x02\x08"s;
}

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
  const std::string packed = GENERATE(gzip_of_one(), zstd_of_one(), xz_of_one(), bzip2_of_one());
  CHECK(lines_in(packed + packed + std::string(20, '\0')) == Lines{"one", "one"});
  for (std::size_t size = 8; size < packed.size(); ++size) {
    CHECK_THROWS_WITH(lines_in(packed.substr(0, size)), test::mentions("data is cut short"));
  }
  std::string damaged = packed;
  damaged[damaged.size() - 6] ^= 1;
  CHECK_THROWS_WITH(lines_in(damaged), test::mentions("data is damaged"));
  CHECK_THROWS_WITH(lines_in(packed + "some more text\n"), test::mentions("data is damaged"));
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
  CHECK(lines_in_pieces(program, 5, {.force = true}) == Lines{program});
  CHECK_THROWS_WITH(lines_in("\x04\x22\x4d\x18"), test::mentions("lz4cat FILE"));
}

TEST_CASE("no bit of an xz or bzip2 file can change its lines unnoticed") {
  const std::string packed = GENERATE(xz_of_one(), bzip2_of_one());
  // Without its signature, a file is not taken for a compressed one.
  for (std::size_t bit = 64; bit < 8 * packed.size(); ++bit) {
    std::string damaged = packed;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    Lines lines{"one"};
    try {
      lines = lines_in_pieces(damaged, damaged.size());
    } catch (const BadInput& error) {
      CHECK_THAT(error.what(), test::mentions(" data is "));
    }
    CHECK(lines == Lines{"one"});
  }
}

TEST_CASE("a named encoding becomes UTF-8, unless the file has a byte order mark") {
  const std::size_t piece = GENERATE(1U, 100U);
  CHECK(lines_in_pieces("gr\xfc\xdf\n", piece, {.encoding = "latin-1"}) == Lines{"gr\u00FC\u00DF"});
  CHECK(lines_in_pieces("\x95\x5c\n\x8e\xa6", piece, {.encoding = "shift_jis"}) == Lines{"\u8868", "\u793A"});
  CHECK(lines_in_pieces("\xe0", piece, {.encoding = "cp1255"}) == Lines{"\u05D0"});
  CHECK(lines_in_pieces("\xef\xbb\xbf\xc3\xbc", piece, {.encoding = "cp1251"}) == Lines{"\u00FC"});
}

TEST_CASE("what is no character in a named encoding is refused unless forced") {
  CHECK_THROWS_WITH(lines_in_pieces("one\n\x98x", 3, {.encoding = "cp1251"}),
                    test::mentions("byte 4 is no character in cp1251"));
  CHECK(lines_in_pieces("\x98x", 3, {.force = true, .encoding = "cp1251"}) == Lines{"\uFFFDx"});
  const std::string name = GENERATE("klingon", "", "-", "cp1251//IGNORE");
  CHECK_THROWS_WITH(require_known_encoding(name), test::mentions("unknown encoding"));
}

TEST_CASE("each entry of a journal export is one record, whatever its values hold") {
  const std::string first = "__CURSOR=s=1\nMESSAGE\n\4\0\0\0\0\0\0\0a\n\nb\n_PID=7\n\n"s;
  CHECK(lines_in(first + "__CURSOR=s=2\r\nMESSAGE=c") == Lines{first, "__CURSOR=s=2\nMESSAGE=c\n\n"});
  CHECK_THROWS_WITH(lines_in(first.substr(0, 31)), test::mentions("cut short"));
  CHECK_THROWS_WITH(lines_in(first + "some text\n"), test::mentions("no field"));
  CHECK(lines_in("\n__CURSOR=s=1\nsome text\n") == Lines{"__CURSOR=s=1", "some text"});
}

TEST_CASE("rotated names sort from the oldest") {
  const auto names =
      GENERATE(Lines{"a.log.10.gz", "a.log.2.xz", "a.log.1", "a.log.0", "a.log"},
               Lines{"d.1/web1.1", "d.1/web1-20241231.bz2", "d.1/web1-20250101", "d.1/web1"},
               Lines{"a-2025-01-09.2.log.gz", "a-2025-01-09.10.log", "a-2025-01-10.1.log", "a.log"},
               Lines{"192.0.2.1.log.1", "192.0.2.1.log"}, Lines{"Xorg.log.old", "Xorg.log"});
  for (std::size_t i = 1; i < names.size(); ++i) {
    CAPTURE(names[i]);
    CHECK(RotatedName::of(names[i - 1]).family == names.back());
    CHECK(RotatedName::of(names[i - 1]).newness < RotatedName::of(names[i]).newness);
  }
  CHECK(RotatedName::of("192.0.2.1.log").family == "192.0.2.1.log");
}

}  // namespace
}  // namespace ratchetlog
