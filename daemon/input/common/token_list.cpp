#include "daemon/input/common/token_list.hpp"

#include <algorithm>

#include "ratchetlog/sign/sha256.hpp"
#include "schema/base/quoted.hpp"
#include "schema/base/saved_text.hpp"

namespace ratchetlog::input {
namespace {

constexpr std::size_t kLargestTokenFile = 4 << 20;
constexpr std::size_t kLongestTokenName = 64;

Digest hash_of_token(std::string_view token) { return sign::Sha256().update(bytes_of(token)).finish(); }

bool is_visible_ascii(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; });
}

}  // namespace

TokenList::TokenList(const std::filesystem::path& file) {
  parse_small_file(file, kLargestTokenFile, [this](std::string_view saved) {
    const std::string text = as_utf8(saved).value_or("");
    std::size_t number = 0;
    for (std::size_t start = 0; start < text.size(); ++start) {
      const std::string_view line = std::string_view(text).substr(start, text.find('\n', start) - start);
      start += line.size();
      naming_in_errors(fmt::format("line {}", ++number), [&] {
        for (const std::string& tidy : tidy_lines(line)) add(tidy);
      });
    }
    // An empty list would let everyone in.
    if (names_.empty()) throw Error("holds no token");
  });
}

void TokenList::add(std::string_view line) {
  if (line.starts_with('#')) return;
  std::string_view name;
  if (const std::size_t blank = line.find_first_of(" \t"); blank != std::string_view::npos) {
    // The name is sealed, so the colon must show which word it is.
    name = line.substr(0, blank - 1);
    if (line[blank - 1] != ':' || !is_visible_ascii(name) || name.size() > kLongestTokenName ||
        name.find('=') != std::string_view::npos) {
      throw Error("must be TOKEN or \"NAME: TOKEN\", with a name of up to {} characters", kLongestTokenName);
    }
    line.remove_prefix(line.find_first_not_of(" \t", blank));
  }
  if (!is_visible_ascii(line) || line.ends_with(':')) throw Error("a token is one word in ASCII");
  if (is_in_quotes(line)) throw Error("write the token without quotes");
  if (name.empty() && line.find(':') != std::string_view::npos)
    throw Error("put a blank after \"NAME:\"; a token with a colon in it needs a name");
  const auto [place, is_new] = names_.emplace(hash_of_token(line), name);
  if (!is_new && place->second != name) throw Error("this token is listed above under another name");
}

const std::string* TokenList::name_of(std::string_view token) const {
  const auto found = names_.find(hash_of_token(token));
  return found != names_.end() ? &found->second : nullptr;
}

}  // namespace ratchetlog::input
