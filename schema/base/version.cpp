#include "schema/base/version.hpp"

#include "schema/base/codecs.hpp"

namespace ratchetlog {

std::optional<std::string> newer_format_in(std::string_view text, std::string_view kind) {
  const std::string start = fmt::format("ratchetlog {} ", kind);
  if (!text.starts_with(start)) return std::nullopt;
  text.remove_prefix(start.size());
  const std::int64_t format = parse_count(text.substr(0, text.find_first_of(" \n"))).value_or(0);
  if (format <= 1) return std::nullopt;
  return fmt::format("{} format {} is newer than this version reads; upgrade ratchetlog", kind, format);
}

void refuse_newer_format(std::string_view text, std::string_view kind, const std::string& file) {
  if (const auto refusal = newer_format_in(text, kind))
    throw NewerFormat("{}{}{}", file, file.empty() ? "" : ": ", *refusal);
}

}  // namespace ratchetlog
