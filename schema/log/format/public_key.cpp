#include "schema/log/format/public_key.hpp"

#include <ratchetlog/sign/sha256.hpp>

#include "schema/base/codecs.hpp"
#include "schema/base/duration.hpp"
#include "schema/base/error.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/base/version.hpp"
#include "schema/log/format/seal.hpp"

namespace ratchetlog {
namespace {

constexpr std::string_view kPublicKeyTitle = "ratchetlog public key 1";

// The "name: value" lines after the title, which come in a fixed order.
class KeyLines {
 public:
  explicit KeyLines(std::vector<std::string> lines) : lines_(std::move(lines)) {}

  bool next_is(std::string_view name) const {
    return next_ < lines_.size() && lines_[next_].starts_with(std::string(name) + ": ");
  }

  // `decode` gives nothing for a bad value.
  template <typename Decode>
  auto take(std::string_view name, Decode decode) {
    if (!next_is(name)) throw Error("damaged public key: the '{}:' line is missing or out of place", name);
    auto value = decode(std::string_view(lines_[next_++]).substr(name.size() + 2));
    if (!value) throw Error("damaged public key: the '{}:' line has a bad value", name);
    return std::move(*value);
  }

  void expect_end() const {
    if (next_ < lines_.size()) throw Error("damaged public key: there is text after the 'key:' line");
  }

 private:
  std::vector<std::string> lines_;
  std::size_t next_ = 1;
};

bool is_visible_ascii(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char each) { return each > ' ' && each <= '~'; });
}

auto text_if(bool (*is_valid)(std::string_view)) {
  return
      [=](std::string_view text) { return is_valid(text) ? std::optional<std::string>(text) : std::nullopt; };
}

std::optional<std::int64_t> parse_first_period(std::string_view text) {
  const auto period = parse_count(text);
  return period < kMaxOrdinal ? period : std::nullopt;
}

void check_title(std::string_view title) {
  if (title.starts_with("ratchetlog secret key")) throw Error("this is a secret key; give the public one");
  refuse_newer_format(title, "public key");
  if (title != kPublicKeyTitle) throw Error("not a ratchetlog public key");
}

}  // namespace

bool is_log_name(std::string_view name) {
  return is_visible_ascii(name) && name.size() <= 200 && name.find('+') == std::string_view::npos;
}

PublicKeyFile PublicKeyFile::parse(std::string_view text) {
  std::vector<std::string> tidied = tidy_lines(text);
  check_title(tidied.empty() ? "" : tidied.front());
  KeyLines lines(std::move(tidied));

  PublicKeyFile file;
  file.name = lines.take("name", text_if(is_log_name));
  file.scheme = lines.take("scheme", text_if(is_visible_ascii));
  file.policy.min_retention = lines.take("min-retention", parse_duration);
  if (lines.next_is("officer")) file.policy.officer = lines.take("officer", digest_from_hex);
  if (lines.next_is("log")) {
    Succession& succession = file.succession.emplace();
    succession.log = lines.take("log", digest_from_hex);
    succession.first_period = lines.take("first-period", parse_first_period);
    if (lines.next_is("follows")) succession.follows = lines.take("follows", digest_from_hex);
  }
  file.key = lines.take("key", from_base64);
  lines.expect_end();
  return file;
}

std::string PublicKeyFile::text() const {
  std::string out = fmt::format("{}\nname: {}\nscheme: {}\nmin-retention: {}\n", kPublicKeyTitle, name,
                                scheme, format_duration(policy.min_retention));
  if (policy.officer) out += fmt::format("officer: {}\n", to_hex(*policy.officer));
  if (succession) {
    out += fmt::format("log: {}\nfirst-period: {}\n", to_hex(succession->log), succession->first_period);
    if (succession->follows) out += fmt::format("follows: {}\n", to_hex(*succession->follows));
  }
  return out + fmt::format("key: {}\n", to_base64(key));
}

Digest PublicKeyFile::identity() const { return sign::Sha256().update(bytes_of(text())).finish(); }

std::string PublicKeyFile::fingerprint() const { return to_hex(identity()); }

}  // namespace ratchetlog
