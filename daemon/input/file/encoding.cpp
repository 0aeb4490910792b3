#include "daemon/input/file/encoding.hpp"

#include <iconv.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <cctype>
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

// People write latin-1 and euc_jp for what iconv calls LATIN1 and EUCJP.
iconv_t open_converter(std::string name) {
  const auto failed = [](iconv_t converter) { return reinterpret_cast<std::intptr_t>(converter) == -1; };
  const std::string given = name;
  // A suffix such as //IGNORE would drop bytes unnoticed.
  if (!name.empty() && std::isalnum(static_cast<unsigned char>(name.front())) != 0 &&
      name.find('/') == std::string::npos) {
    if (iconv_t converter = iconv_open("UTF-8", name.c_str()); !failed(converter)) return converter;
    std::erase_if(name, [](char c) { return c == '-' || c == '_'; });
    if (iconv_t converter = iconv_open("UTF-8", name.c_str()); !failed(converter)) return converter;
  }
  throw BadInput("unknown encoding \"{}\"; `iconv --list` shows the names", given);
}

class TextDecoder : public Source {
 public:
  // What is no character is refused if `skipped_bytes` is 0. Otherwise that many bytes become U+FFFD.
  TextDecoder(std::unique_ptr<Source> inner, std::string name, std::size_t skipped_bytes)
      : inner_(std::move(inner)),
        name_(std::move(name)),
        skipped_bytes_(skipped_bytes),
        converter_(open_converter(name_)) {}
  TextDecoder(const TextDecoder&) = delete;
  TextDecoder& operator=(const TextDecoder&) = delete;
  ~TextDecoder() override { iconv_close(converter_); }

  std::string_view next() override {
    utf8_.clear();
    while (utf8_.empty() && !ended_) {
      const std::string_view bytes = inner_->next();
      ended_ = bytes.empty();
      pending_ += bytes;
      convert();
    }
    return utf8_;
  }

 private:
  // Leaves only an unfinished character in `pending_`.
  void convert() {
    char* in = pending_.data();
    std::size_t in_left = pending_.size();
    while (in_left > 0) {
      const int error = convert_some(&in, &in_left);
      if (error == EINVAL && !ended_) break;
      if (error == 0 || error == E2BIG) continue;
      if (skipped_bytes_ == 0) {
        throw BadInput(
            "byte {} is no character in {}; give the right --encoding, or --force to replace such bytes",
            converted_ + pending_.size() - in_left, name_);
      }
      utf8_ += "\xef\xbf\xbd";
      const std::size_t skipped = error == EINVAL ? in_left : std::min(skipped_bytes_, in_left);
      in += skipped;
      in_left -= skipped;
    }
    // Some encodings hold a letter back in case an accent follows.
    if (ended_) convert_some(nullptr, nullptr);
    converted_ += pending_.size() - in_left;
    pending_.erase(0, pending_.size() - in_left);
  }

  // Returns iconv's error, or 0.
  int convert_some(char** in, std::size_t* in_left) {
    char* out = buffer_.data();
    std::size_t out_left = buffer_.size();
    const int error =
        iconv(converter_, in, in_left, &out, &out_left) == static_cast<std::size_t>(-1) ? errno : 0;
    utf8_.append(buffer_.data(), out);
    return error;
  }

  std::unique_ptr<Source> inner_;
  std::string name_;
  std::size_t skipped_bytes_;
  iconv_t converter_;
  std::array<char, 64 * 1024> buffer_{};
  std::string pending_;
  std::string utf8_;
  std::uint64_t converted_ = 0;
  bool ended_ = false;
};

std::size_t unit_size_of(std::string name) {
  std::erase_if(name, [](char c) { return c == '-' || c == '_'; });
  const auto begins = [&](const char* start) {
    return strncasecmp(name.c_str(), start, std::strlen(start)) == 0;
  };
  return begins("utf16") || begins("ucs2") ? 2 : begins("utf32") || begins("ucs4") ? 4 : 1;
}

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
    {0, "\x04\x22\x4d\x18", "compressed with lz4", "lz4cat FILE"},
    {0, "PK\x03\x04", "a zip archive", "unzip -p FILE"},
    {257, "ustar\0"sv, "a tar archive", "tar -xOf FILE"},
    {257, "ustar  \0"sv, "a tar archive", "tar -xOf FILE"},
    {0, "LPKSHHRH", "a systemd journal", "journalctl --file FILE --output export"},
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

void require_known_encoding(const std::string& name) { iconv_close(open_converter(name)); }

std::unique_ptr<Lookahead> decoded(std::unique_ptr<Lookahead> source, const TextOptions& options) {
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
  if (options.encoding && marked == kWideEncodings.end()) {
    const std::size_t skipped = options.force ? unit_size_of(*options.encoding) : 0;
    return std::make_unique<Lookahead>(
        std::make_unique<TextDecoder>(std::move(source), *options.encoding, skipped));
  }
  if (!encoding) return source;
  return std::make_unique<Lookahead>(
      std::make_unique<TextDecoder>(std::move(source), encoding->name, encoding->mark.size()));
}

void require_text(Lookahead& source) {
  const std::string_view sample = source.peek(kEncodingSample).substr(0, kEncodingSample);
  for (const OtherFormat& format : kOtherFormats) {
    if (sample.size() > format.offset && sample.substr(format.offset).starts_with(format.signature)) {
      throw BadInput("this is {}; use `{} | ratchetlogctl import -`, with --year if its times have none",
                     format.name, format.converter);
    }
  }
  // In random bytes it is one in ten.
  if (count_control_bytes(sample) > std::max<std::size_t>(sample.size() / 20, 8)) {
    throw BadInput("this does not look like text; --force imports it all the same");
  }
}

}  // namespace ratchetlog
