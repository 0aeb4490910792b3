#include "verifier/query/filter.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>

#include "schema/base/error.hpp"

namespace ratchetlog {
namespace {

int read_severity(std::string name) {
  constexpr std::array<std::array<std::string_view, 3>, 8> kNames{{{"0", "emerg", "emergency"},
                                                                   {"1", "alert", "alert"},
                                                                   {"2", "crit", "critical"},
                                                                   {"3", "err", "error"},
                                                                   {"4", "warning", "warn"},
                                                                   {"5", "notice", "notice"},
                                                                   {"6", "info", "informational"},
                                                                   {"7", "debug", "debug"}}};
  std::ranges::transform(name, name.begin(),
                         [](unsigned char each) { return static_cast<char>(std::tolower(each)); });
  const auto* found =
      std::ranges::find_if(kNames, [&](const auto& names) { return std::ranges::count(names, name) > 0; });
  if (found == kNames.end()) {
    throw Error("--priority: '{}' is not 0 to 7, or emerg, alert, crit, err, warning, notice, info or debug",
                name);
  }
  return static_cast<int>(found - kNames.begin());
}

void require_transport(const std::string& name) {
  std::string known;
  for (int each = 0; each <= static_cast<int>(Transport::kSelf); ++each) {
    if (name_of(static_cast<Transport>(each)) == name) return;
    known += fmt::format(" {}", name_of(static_cast<Transport>(each)));
  }
  throw Error("--transport: '{}' is not one of:{}", name, known);
}

// An escape such as \S is no capital letter.
bool has_capital(std::string_view pattern) {
  for (std::size_t index = 0; index < pattern.size(); index += pattern[index] == '\\' ? 2U : 1U) {
    if (pattern[index] >= 'A' && pattern[index] <= 'Z') return true;
  }
  return false;
}

bool is_wanted(const std::vector<std::string>& wanted, std::string_view value) {
  return wanted.empty() || std::ranges::count(wanted, value) > 0;
}

}  // namespace

struct Filter::Pattern {
  std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> code{nullptr, pcre2_code_free};
  bool is_machine_code = false;  // Without it, matching is only slower.

  Pattern(const std::string& text, bool case_sensitive) {
    int failure = 0;
    std::size_t place = 0;
    const std::uint32_t flags =
        PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | (case_sensitive || has_capital(text) ? 0 : PCRE2_CASELESS);
    code.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(text.c_str()), text.size(), flags, &failure, &place,
                             nullptr));
    if (!code) {
      std::array<char, 256> cause{};
      pcre2_get_error_message(failure, reinterpret_cast<PCRE2_UCHAR*>(cause.data()), cause.size());
      throw Error("--grep: {}, at character {} of '{}'", cause.data(), place, text);
    }
    is_machine_code = pcre2_jit_compile(code.get(), PCRE2_JIT_COMPLETE) == 0;
  }

  int search(std::string_view text) const {
    thread_local const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match{
        pcre2_match_data_create(1, nullptr), pcre2_match_data_free};
    const auto* subject = reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
    const int result = is_machine_code
                           ? pcre2_jit_match(code.get(), subject, text.size(), 0, 0, match.get(), nullptr)
                           : PCRE2_ERROR_JIT_BADOPTION;
    if (result != PCRE2_ERROR_JIT_STACKLIMIT && result != PCRE2_ERROR_JIT_BADOPTION) return result;
    return pcre2_match(code.get(), subject, text.size(), 0, PCRE2_NO_JIT, match.get(), nullptr);
  }
};

Filter::Filter(FilterOptions options) : options_(std::move(options)) {
  std::ranges::for_each(options_.transports, require_transport);
  if (options_.pattern) pattern_ = std::make_unique<Pattern>(*options_.pattern, options_.case_sensitive);
  if (!options_.priority) return;
  const std::size_t dots = options_.priority->find("..");
  least_severe_ = read_severity(options_.priority->substr(0, dots));
  if (dots != std::string::npos) most_severe_ = read_severity(options_.priority->substr(dots + 2));
  if (most_severe_ > least_severe_) std::swap(most_severe_, least_severe_);
}

Filter::~Filter() = default;

bool Filter::matches_all() const {
  return options_.hosts.empty() && options_.apps.empty() && options_.transports.empty() &&
         !options_.priority && !pattern_;
}

bool Filter::matches(const Record& record) {
  const Answer answer = judge(record);
  if (answer == Answer::kUndecided) ++undecided_;
  return answer != Answer::kNo;
}

Filter::Answer Filter::judge(const Record& record) const {
  if (!is_wanted(options_.hosts, record.text(record.host)) ||
      !is_wanted(options_.apps, record.text(record.app)) ||
      (!options_.transports.empty() && !is_wanted(options_.transports, name_of(record.transport)))) {
    return Answer::kNo;
  }
  const int severity = record.priority ? *record.priority % 8 : -1;
  if (options_.priority && (severity < most_severe_ || severity > least_severe_)) return Answer::kNo;
  const int result = pattern_ ? pattern_->search(record.text(record.message)) : 0;
  return result >= 0 ? Answer::kYes : result == PCRE2_ERROR_NOMATCH ? Answer::kNo : Answer::kUndecided;
}

}  // namespace ratchetlog
