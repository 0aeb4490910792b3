#include "verifier/index/stored_terms.hpp"

#include <limits>

#include "schema/base/bytes.hpp"
#include "verifier/index/hashing.hpp"

namespace ratchetlog::indexing {
namespace {

constexpr std::size_t kShortestHashedHex = 12;
constexpr std::size_t kLongestPlainWord = 64;
constexpr std::size_t kLongestPlainName = 2 + Record::kMaxName;
constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;

bool is_hex(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f'); });
}

template <std::integral Number>
std::string with_number(std::string_view prefix, Number number) {
  std::string term(prefix);
  for (int shift = 8 * sizeof number - 8; shift >= 0; shift -= 8) term += static_cast<char>(number >> shift);
  return term;
}

}  // namespace

Hashing hashing_of(std::string_view term) {
  if (term.size() < kShortestHashedHex) return kNotHashed;
  if (is_hex(term.substr(term.starts_with("0x") ? 2 : 0))) return kHashedAsHex;
  return term.size() > (term[1] == ':' ? kLongestPlainName : kLongestPlainWord) ? kHashedAsLong : kNotHashed;
}

bool is_number(std::string_view term) {
  return std::ranges::all_of(term, [](char c) { return (c >= '0' && c <= '9') || c == '.'; });
}

bool may_be_within_hex(std::string_view text) {
  return is_hex(text.substr(text.starts_with("0x") ? 2 : text.starts_with('x') ? 1 : 0));
}

std::string stored_form_of(std::string_view term) {
  if (const Hashing hashing = hashing_of(term); hashing != kNotHashed)
    return with_number(prefix_for(hashing), static_cast<std::uint32_t>(quick_hash(term)));
  return is_number(term) ? kNumberMark + std::string(term) : std::string(term);
}

bool is_hashed(std::string_view stored) {
  return stored.starts_with(kHexTermPrefix) || stored.starts_with(kLongTermPrefix);
}

std::string time_term(std::string_view prefix, Micros time) {
  return with_number(prefix, static_cast<std::uint64_t>(second_of(time)) ^ kSignBit);
}

Micros time_of_term(std::string_view term) {
  ByteReader in(bytes_of(term));
  in.bytes(kEventTermPrefix.size());
  const auto second = static_cast<std::int64_t>(in.integer<std::uint64_t>() ^ kSignBit);
  constexpr std::int64_t kLastSecond = std::numeric_limits<Micros>::max() / kSecond;
  return std::clamp(second, -kLastSecond, kLastSecond) * kSecond;
}

Record record_of_term(std::string_view term) {
  if (term.size() <= kPriorityTermPrefix.size()) return {};
  const auto value = static_cast<std::uint8_t>(term.back());
  if (term.starts_with(kPriorityTermPrefix)) return {.priority = value};
  // With no text at all it would pass for a redacted record, which has no transport.
  return {.transport = std::min(static_cast<Transport>(value), Transport::kSelf), .raw = "-"};
}

}  // namespace ratchetlog::indexing
