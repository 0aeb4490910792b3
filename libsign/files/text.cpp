#include "libsign/files/text.hpp"

#include <iconv.h>
#include <sodium.h>

#include <algorithm>
#include <charconv>

#include "libsign/core/traces.hpp"

namespace ratchetlog::sign {
namespace {

constexpr std::string_view kBlankSpace = " \t\r\n";

std::string_view without_blank_ends(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlankSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kBlankSpace) + 1);
}

// Random bytes that only begin like UTF-16 stay as they are.
Secret from_marked_utf16(Bytes saved) {
  Secret units = Secret::copy_of(saved);
  Secret text(2 * saved.size());
  auto* in = reinterpret_cast<char*>(units.expose_for_writing().data());
  auto* out = reinterpret_cast<char*>(text.expose_for_writing().data());
  std::size_t in_left = units.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) throw Error("this system cannot read UTF-16");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  return in_left != 0 ? std::move(units) : Secret::copy_of(text.expose().first(text.size() - out_left));
}

// Mail and web pages put no-break spaces in place of blanks.
std::string with_plain_blanks(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
  std::string plain;
  for (std::size_t at = 0; (at = text.find(kNoBreakSpace)) != std::string_view::npos;) {
    plain.append(text.substr(0, at)).append(" ");
    text.remove_prefix(at + kNoBreakSpace.size());
  }
  return plain.append(text);
}

// Takes it off `text`. Empty at the end.
std::string_view take_filled_line(std::string_view& text) {
  text = without_blank_ends(text);
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(line.size());
  return without_blank_ends(line);
}

}  // namespace

Secret as_typed(Bytes saved) {
  return without_traces(kDeepStack, [&] {
    const bool is_utf16 = text_of(saved).starts_with("\xff\xfe") || text_of(saved).starts_with("\xfe\xff");
    const Secret converted = is_utf16 ? from_marked_utf16(saved) : Secret();
    std::string_view text = text_of(is_utf16 ? converted.expose() : saved);
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    text = without_blank_ends(text);

    Secret typed(text.size());
    std::size_t used = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (text.substr(at, 2) == "\r\n") continue;
      typed.expose_for_writing()[used++] = static_cast<std::uint8_t>(text[at] == '\r' ? '\n' : text[at]);
    }
    return Secret::copy_of(typed.expose().first(used));
  });
}

void refuse_later_format(std::string_view text, std::string_view kind) {
  const std::string start = "ratchetlog " + std::string(kind) + " ";
  if (!text.starts_with(start)) return;
  unsigned format = 0;
  std::from_chars(text.data() + start.size(), text.data() + text.size(), format);
  if (format <= 1) return;
  throw KeyError(KeyError::Cause::kNewerFormat, std::string(kind) + " format " + std::to_string(format) +
                                                    " is newer than this version reads; upgrade ratchetlog");
}

std::string TextForm::write(std::string_view value, Bytes bytes) const {
  constexpr std::size_t kBytesPerLine = 48;
  std::string text = "ratchetlog ";
  text.append(kind).append(" 1\n").append(name).append(" ").append(value).append("\n");
  for (std::size_t start = 0; start < bytes.size(); start += kBytesPerLine) {
    std::array<char, kBytesPerLine / 3 * 4 + 1> line{};
    sodium_bin2base64(line.data(), line.size(), &bytes[start], std::min(kBytesPerLine, bytes.size() - start),
                      sodium_base64_VARIANT_ORIGINAL);
    text.append(line.data()).append("\n");
  }
  return text;
}

TextForm::Content TextForm::read(std::string_view saved) const {
  const auto damaged = [](const std::string& text) { return KeyError(KeyError::Cause::kDamaged, text); };
  const std::string plain = with_plain_blanks(text_of(as_typed(bytes_of(saved)).expose()));
  std::string_view rest = plain;
  const std::string what(kind);
  const std::string title = "ratchetlog " + what + " 1";
  const std::string without_title = "not a " + what + ": it lacks the line '" + title + "'";
  for (std::string_view line; (line = take_filled_line(rest)) != title;) {
    if (line.empty()) throw damaged(without_title);
    refuse_later_format(line, kind);
  }

  const std::string_view field = take_filled_line(rest);
  if (!field.starts_with(std::string(name) + " "))
    throw damaged("damaged " + what + ": it names no " + std::string(name));
  Content content{std::string(without_blank_ends(field.substr(name.size()))), Buffer(rest.size() + 1)};
  std::size_t size = 0;
  if (sodium_base642bin(content.bytes.data(), content.bytes.size(), rest.data(), rest.size(), " \t\n", &size,
                        nullptr, sodium_base64_VARIANT_ORIGINAL) != 0) {
    throw damaged("damaged " + what + ": what follows its " + std::string(name) + " is not base64");
  }
  content.bytes.resize(size);
  return content;
}

}  // namespace ratchetlog::sign
