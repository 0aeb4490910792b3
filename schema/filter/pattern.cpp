#include "schema/filter/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <fnmatch.h>
#include <pcre2.h>

#include <array>
#include <clocale>
#include <cstdint>
#include <new>
#include <vector>

#include "schema/base/error.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/unicode.hpp"

namespace ratchetlog {
namespace {

using MatchData = std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)>;

MatchData make_match_data(std::size_t pairs) {
  MatchData data(pcre2_match_data_create(static_cast<std::uint32_t>(pairs), nullptr), pcre2_match_data_free);
  if (!data) throw std::bad_alloc();
  return data;
}

// Bytes as valid UTF-8. PCRE2's own MATCH_INVALID_UTF lets no match cross a stray byte, and in release 10.42
// it keeps \S and \D from matching anything but ASCII.
class ValidText {
 public:
  explicit ValidText(std::string_view bytes) : bytes_(bytes.data() == nullptr ? "" : bytes) {
    if (is_utf8(bytes)) return;
    for (std::size_t place = 0; place < bytes.size();) {
      const CodePoint next = first_code_point(bytes.substr(place));
      append_utf8(mended_, next.code);
      origins_.resize(mended_.size(), place);
      place += next.size;
    }
    origins_.push_back(bytes.size());
  }

  std::string_view text() const { return mended_.empty() ? bytes_ : mended_; }

  // The original bytes between two positions in text().
  std::string_view original(std::size_t start, std::size_t end) const {
    if (mended_.empty()) return bytes_.substr(start, end - start);
    return bytes_.substr(origins_[start], origins_[end] - origins_[start]);
  }

 private:
  std::string_view bytes_;
  std::string mended_;
  std::vector<std::size_t> origins_;
};

}  // namespace

struct Pattern::Compiled {
  std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> code{nullptr, pcre2_code_free};
  bool is_machine_code = false;  // Without it, matching is only slower.

  Result match(std::string_view text, std::size_t start, std::uint32_t flags, pcre2_match_data* data) const {
    const auto* subject = reinterpret_cast<PCRE2_SPTR>(text.data());
    int result = is_machine_code
                     ? pcre2_jit_match(code.get(), subject, text.size(), start, flags, data, nullptr)
                     : PCRE2_ERROR_JIT_BADOPTION;
    if (result == PCRE2_ERROR_JIT_STACKLIMIT || result == PCRE2_ERROR_JIT_BADOPTION) {
      result = pcre2_match(code.get(), subject, text.size(), start, flags | PCRE2_NO_JIT | PCRE2_NO_UTF_CHECK,
                           data, nullptr);
    }
    return result >= 0 ? Result::kMatch : result == PCRE2_ERROR_NOMATCH ? Result::kNoMatch : Result::kGaveUp;
  }
};

Pattern::Pattern(std::string_view source, Case letter_case) {
  const ValidText valid(source);
  const std::uint32_t flags =
      PCRE2_UTF | PCRE2_UCP | PCRE2_NEVER_BACKSLASH_C | (letter_case == Case::kIgnored ? PCRE2_CASELESS : 0);
  int failure = 0;
  std::size_t place = 0;
  auto compiled = std::make_shared<Compiled>();
  compiled->code.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(valid.text().data()), valid.text().size(),
                                     flags, &failure, &place, nullptr));
  if (!compiled->code) {
    std::array<char, 256> cause{};
    pcre2_get_error_message(failure, reinterpret_cast<PCRE2_UCHAR*>(cause.data()), cause.size());
    throw Error("{}, at character {} of '{}'", cause.data(), place, printable(source));
  }
  compiled->is_machine_code = pcre2_jit_compile(compiled->code.get(), PCRE2_JIT_COMPLETE) == 0;
  compiled_ = std::move(compiled);
}

Pattern::Case Pattern::smart_case(std::string_view source) {
  for (std::size_t index = 0; index < source.size(); index += source[index] == '\\' ? 2U : 1U) {
    if (source[index] >= 'A' && source[index] <= 'Z') return Case::kSensitive;
  }
  return Case::kIgnored;
}

Pattern::Result Pattern::search(std::string_view text) const {
  thread_local const MatchData data = make_match_data(1);
  return compiled_->match(ValidText(text).text(), 0, 0, data.get());
}

Pattern::Result Pattern::for_each_match(std::string_view text,
                                        const std::function<bool(Groups)>& visit) const {
  if (const Result first = search(text); first != Result::kMatch) return first;
  const ValidText valid(text);
  std::vector<std::optional<std::string_view>> groups(group_count() + 1);
  const MatchData data = make_match_data(groups.size());
  const std::size_t* places = pcre2_get_ovector_pointer(data.get());
  std::size_t start = 0;
  std::uint32_t flags = 0;
  while (true) {
    const Result result = compiled_->match(valid.text(), start, flags, data.get());
    if (result != Result::kMatch) return result == Result::kGaveUp ? result : Result::kMatch;
    for (std::size_t index = 0; index < groups.size(); ++index) {
      const std::size_t first = places[2 * index];
      const std::size_t end = places[2 * index + 1];
      groups[index] =
          first == PCRE2_UNSET || first > end ? std::nullopt : std::optional(valid.original(first, end));
    }
    const bool is_stuck = flags != 0 && places[1] <= start;
    if (!visit(groups) || is_stuck) return Result::kMatch;
    flags = places[0] >= places[1] || places[1] == start ? PCRE2_NOTEMPTY_ATSTART : 0;
    start = places[1];
  }
}

std::size_t Pattern::group_count() const {
  std::uint32_t count = 0;
  pcre2_pattern_info(compiled_->code.get(), PCRE2_INFO_CAPTURECOUNT, &count);
  return count;
}

std::optional<std::size_t> Pattern::group_named(const std::string& name) const {
  const int number =
      pcre2_substring_number_from_name(compiled_->code.get(), reinterpret_cast<PCRE2_SPTR>(name.c_str()));
  return number > 0 ? std::optional(static_cast<std::size_t>(number)) : std::nullopt;
}

bool has_wildcards(std::string_view wanted) { return wanted.find_first_of("*?[") != std::string_view::npos; }

bool fits_wildcards(const std::string& wanted, std::string_view text) {
  if (wanted == text) return true;
  if (!has_wildcards(wanted)) return false;
  thread_local std::string terminated;
  terminated = text;
  // A NUL would end the text early.
  for (char& each : terminated) each = each == '\0' ? '\x01' : each;
  const auto fits = [&] { return fnmatch(wanted.c_str(), terminated.c_str(), FNM_NOESCAPE) == 0; };
  if (fits()) return true;

  // Only in this locale do ? and [...] stand for a character of several bytes.
  if (wanted.find_first_of("?[") == std::string::npos) return false;
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t usual = uselocale(unicode);
  const bool fits_by_characters = fits();
  uselocale(usual);
  return fits_by_characters;
}

}  // namespace ratchetlog
