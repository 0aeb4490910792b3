#include "daemon/input/file/encoding.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace ratchetlog {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kEncodingSample = 4096;

struct WideEncoding {
  std::string_view mark;  // As long as one code unit.
  bool big_endian;
};

constexpr WideEncoding kUtf16Little{"\xff\xfe", false};
constexpr WideEncoding kUtf16Big{"\xfe\xff", true};
// UTF-32 comes first, as one of its marks begins like UTF-16's.
constexpr std::array kWideEncodings{WideEncoding{"\xff\xfe\0\0"sv, false},
                                    WideEncoding{"\0\0\xfe\xff"sv, true}, kUtf16Little, kUtf16Big};

class WideTextDecoder : public Source {
 public:
  WideTextDecoder(std::unique_ptr<Source> inner, WideEncoding encoding)
      : inner_(std::move(inner)), encoding_(encoding) {}

  std::string_view next() override {
    utf8_.clear();
    while (utf8_.empty()) {
      const std::string_view bytes = inner_->next();
      for (const char byte : bytes) add_byte(static_cast<unsigned char>(byte));
      if (bytes.empty()) {
        if (unit_bytes_ != 0 || high_surrogate_ != 0) append(kReplacement);
        unit_bytes_ = high_surrogate_ = 0;
        break;
      }
    }
    return utf8_;
  }

 private:
  static constexpr char32_t kReplacement = 0xfffd;

  void add_byte(char32_t byte) {
    unit_ = encoding_.big_endian ? unit_ << 8 | byte : unit_ | byte << (8 * unit_bytes_);
    if (++unit_bytes_ < encoding_.mark.size()) return;
    unit_bytes_ = 0;
    add_unit(std::exchange(unit_, 0));
  }

  void add_unit(char32_t unit) {
    const bool is_low = unit >= 0xdc00 && unit <= 0xdfff;
    if (const char32_t high = std::exchange(high_surrogate_, 0); high != 0) {
      append(is_low ? 0x10000 + ((high - 0xd800) << 10) + (unit - 0xdc00) : kReplacement);
      if (is_low) return;
    }
    if (unit >= 0xd800 && unit <= 0xdbff) {
      high_surrogate_ = unit;
    } else {
      append(is_low || unit > 0x10ffff ? kReplacement : unit);
    }
  }

  void append(char32_t character) {
    constexpr std::array<char32_t, 4> kLeadBits{0, 0xc0, 0xe0, 0xf0};
    std::size_t following = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    utf8_ += static_cast<char>(kLeadBits[following] | character >> (6 * following));
    while (following-- > 0) utf8_ += static_cast<char>(0x80 | (character >> (6 * following) & 0x3f));
  }

  std::unique_ptr<Source> inner_;
  WideEncoding encoding_;
  std::string utf8_;
  char32_t unit_ = 0;
  std::size_t unit_bytes_ = 0;
  char32_t high_surrogate_ = 0;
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
