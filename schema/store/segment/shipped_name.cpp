#include "schema/store/segment/shipped_name.hpp"

#include <fmt/core.h>

#include <ratchetlog/sign/sha256.hpp>

#include "schema/base/codecs.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kLogDigits = 16;
constexpr std::size_t kHashDigits = 32;
constexpr std::size_t kMarkDigits = 8;

bool is_hex_of_length(std::string_view text, std::size_t length) {
  return text.size() == length && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

std::string ShippedName::log_part(const Digest& log) { return to_hex(log).substr(0, kLogDigits); }

std::string ShippedName::hash_part(Bytes segment) {
  return to_hex(sign::Sha256().update(segment).finish()).substr(0, kHashDigits);
}

std::optional<ShippedName> ShippedName::parse(std::string_view file_name) {
  std::string_view rest = file_name;
  const auto next_part = [&] {
    const std::string_view part = rest.substr(0, rest.find_first_of("-."));
    rest.remove_prefix(std::min(rest.size(), part.size() + 1));
    return part;
  };
  const auto next_number = [&] {
    const std::string_view digits = next_part();
    if (digits.empty()) return std::optional<std::int64_t>();
    return parse_count(digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1)));
  };
  ShippedName name{.log = std::string(next_part())};
  const std::optional<std::int64_t> first = next_number();
  const std::optional<std::int64_t> last = next_number();
  if (!first || !last) return std::nullopt;
  name.seals = {*first, *last};
  name.hash = next_part();
  if (rest != "seg") name.mark = next_part();
  const bool fits = is_hex_of_length(name.log, kLogDigits) && is_hex_of_length(name.hash, kHashDigits) &&
                    (name.mark.empty() || is_hex_of_length(name.mark, kMarkDigits)) &&
                    name.text() == file_name;
  return fits ? std::optional(std::move(name)) : std::nullopt;
}

std::string ShippedName::text() const {
  return fmt::format("{}-{:012}-{:012}-{}{}{}.seg", log, seals.first, seals.last, hash,
                     mark.empty() ? "" : "-", mark);
}

}  // namespace ratchetlog
