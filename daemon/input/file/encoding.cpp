#include "daemon/input/file/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <optional>

namespace ratchetlog {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kEncodingSample = 4096;

struct WideEncoding {
  std::string_view mark;  // As long as one code unit.
  const char* name;
};

constexpr WideEncoding kUtf16Little{"\xff\xfe", "UTF-16LE"};
constexpr WideEncoding kUtf16Big{"\xfe\xff", "UTF-16BE"};
// UTF-32 comes first, as one of its marks begins like UTF-16's.
constexpr std::array kWideEncodings{WideEncoding{"\xff\xfe\0\0"sv, "UTF-32LE"},
                                    WideEncoding{"\0\0\xfe\xff"sv, "UTF-32BE"}, kUtf16Little, kUtf16Big};

class WideTextDecoder : public Source {
 public:
  WideTextDecoder(std::unique_ptr<Source> inner, WideEncoding encoding)
      : inner_(std::move(inner)),
        unit_size_(encoding.mark.size()),
        converter_(iconv_open("UTF-8", encoding.name)) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1)
      throw BadInput("this system cannot convert {}: {}", encoding.name, std::strerror(errno));
  }
  WideTextDecoder(const WideTextDecoder&) = delete;
  WideTextDecoder& operator=(const WideTextDecoder&) = delete;
  ~WideTextDecoder() override { iconv_close(converter_); }

  std::string_view next() override {
    do {
      const std::string_view bytes = inner_->next();
      if (bytes.empty()) return std::exchange(wide_, {}).empty() ? ""sv : kReplacement;
      wide_ += bytes;
      convert();
    } while (utf8_.empty());
    return utf8_;
  }

 private:
  static constexpr std::string_view kReplacement = "\xef\xbf\xbd";

  // Leaves only an unfinished character in `wide_`.
  void convert() {
    utf8_.resize(2 * wide_.size());  // Two bytes become at most three.
    char* in = wide_.data();
    char* out = utf8_.data();
    std::size_t in_left = wide_.size();
    std::size_t out_left = utf8_.size();
    while (iconv(converter_, &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1) &&
           errno == EILSEQ) {
      in += unit_size_;
      in_left -= unit_size_;
      out += kReplacement.copy(out, out_left);
      out_left -= kReplacement.size();
    }
    wide_.erase(0, wide_.size() - in_left);
    utf8_.resize(utf8_.size() - out_left);
  }

  std::unique_ptr<Source> inner_;
  std::size_t unit_size_;
  iconv_t converter_;
  std::string wide_;
  std::string utf8_;
};

// Logs are mostly ASCII, so in UTF-16 most pairs of bytes have one NUL, always on the same side.
std::optional<WideEncoding> guess_unmarked_utf16(std::string_view sample) {
  std::size_t little = 0;
  std::size_t big = 0;
  for (std::size_t i = 0; i + 1 < sample.size(); i += 2) {
    if (sample[i] != '\0' && sample[i + 1] == '\0') ++little;
    if (sample[i] == '\0' && sample[i + 1] != '\0') ++big;
  }
  if (std::max(little, big) <= sample.size() / 4 + 1) return std::nullopt;
  return little > big ? kUtf16Little : kUtf16Big;
}

struct OtherFormat {
  std::size_t offset;
  std::string_view signature;
  std::string_view name;
  std::string_view converter;
};

constexpr auto kOtherFormats = std::to_array<OtherFormat>({
    {0, "\xfd\x37zXZ", "compressed with xz", "xzcat FILE"},
    {4, "1AY&SY", "compressed with bzip2", "bzcat FILE"},
    {0, "\x04\x22\x4d\x18", "compressed with lz4", "lz4cat FILE"},
    {0, "PK\x03\x04", "a zip archive", "unzip -p FILE"},
    {257, "ustar\0"sv, "a tar archive", "tar -xOf FILE"},
    {257, "ustar  \0"sv, "a tar archive", "tar -xOf FILE"},
    {0, "LPKSHHRH", "a systemd journal", "journalctl --file FILE --output short-iso-precise"},
    {0, "ElfFile\0"sv, "a Windows event log", "evtxexport FILE"},
});

// NULs are not counted where they lead a line, as a crash or a rotation leaves them.
std::size_t count_control_bytes(std::string_view sample) {
  std::size_t count = 0;
  bool at_line_start = true;
  for (const char c : sample) {
    if (c == '\0' && at_line_start) continue;
    at_line_start = c == '\n';
    if (static_cast<unsigned char>(c) < ' ' && "\t\n\r\b\f\x1b"sv.find(c) == std::string_view::npos) ++count;
  }
  return count;
}

}  // namespace

std::unique_ptr<Lookahead> decoded(std::unique_ptr<Lookahead> source) {
  const std::string_view sample = source->peek(kEncodingSample).substr(0, kEncodingSample);
  if (sample.starts_with("\xef\xbb\xbf")) {
    source->skip(3);
    return source;
  }
  auto encoding = guess_unmarked_utf16(sample);
  const auto* marked = std::ranges::find_if(
      kWideEncodings, [&](const WideEncoding& wide) { return sample.starts_with(wide.mark); });
  if (marked != kWideEncodings.end()) {
    encoding = *marked;
    source->skip(marked->mark.size());
  }
  if (!encoding) return source;
  return std::make_unique<Lookahead>(std::make_unique<WideTextDecoder>(std::move(source), *encoding));
}

void require_text(Lookahead& source) {
  const std::string_view sample = source.peek(kEncodingSample).substr(0, kEncodingSample);
  for (const OtherFormat& format : kOtherFormats) {
    if (sample.size() > format.offset && sample.substr(format.offset).starts_with(format.signature)) {
      throw BadInput("this is {}; use `{} | ratchetlogctl import -`", format.name, format.converter);
    }
  }
  // In random bytes it is one in ten.
  if (count_control_bytes(sample) > std::max<std::size_t>(sample.size() / 20, 8)) {
    throw BadInput("this does not look like text; --force imports it all the same");
  }
}

}  // namespace ratchetlog
