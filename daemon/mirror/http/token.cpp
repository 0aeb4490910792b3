#include "daemon/mirror/http/token.hpp"

#include <ratchetlog/sign/sha256.hpp>

#include <algorithm>
#include <cctype>

#include "schema/base/codecs.hpp"
#include "schema/base/saved_text.hpp"

namespace ratchetlog::mirror {
namespace {

constexpr std::string_view kTokenPrefix = "ratchetlog-token-1:";
constexpr std::size_t kTokenCheckSize = 4;
constexpr std::size_t kLongestToken = 4096;

Buffer encode_token(const JoinToken& token) {
  ByteWriter out;
  out.bytes(token.secret).bytes(token.address.pin.value_or(Digest{})).counted(bytes_of(token.address.url));
  const Digest check = sign::Sha256().update(out.view()).finish();
  return out.bytes(Bytes(check).first(kTokenCheckSize)).take();
}

std::optional<JoinToken> decode_token(std::string_view base64) {
  const std::optional<Buffer> bytes = from_base64(base64);
  if (!bytes) return std::nullopt;
  ByteReader in(*bytes);
  JoinToken token{.secret = in.digest()};
  if (const Digest pin = in.digest(); pin != Digest{}) token.address.pin = pin;
  token.address.url = text_of(in.counted());
  if (encode_token(token) != *bytes || !is_plain_mirror_url(token.address.url)) return std::nullopt;
  return token;
}

}  // namespace

bool is_plain_mirror_url(std::string_view url) {
  const auto fits = [](char each) {
    return std::isalnum(static_cast<unsigned char>(each)) != 0 ||
           std::string_view(":/.-_~[]%").find(each) != std::string_view::npos;
  };
  return (url.starts_with("https://") || url.starts_with("http://")) && !url.ends_with('/') &&
         std::ranges::all_of(url, fits);
}

std::string MirrorAddress::text() const { return pin ? fmt::format("{}?pin={}", url, to_hex(*pin)) : url; }

std::string JoinToken::text() const { return std::string(kTokenPrefix) + to_base64(encode_token(*this)); }

JoinToken JoinToken::parse(std::string_view saved) {
  std::string joined;  // Mail may have broken the line, and put other words around it.
  for (const std::string& line : tidy_lines(saved)) joined += line;
  const std::size_t start = joined.find(kTokenPrefix);
  if (start == std::string::npos) {
    throw Error("{}", joined.find("ratchetlog-token-") != std::string::npos
                          ? "the token is of a newer format; upgrade ratchetlog"
                          : "not a token, as 'ratchetlogctl invite' prints it");
  }
  const std::string_view rest = std::string_view(joined).substr(start + kTokenPrefix.size());
  if (rest.find(kTokenPrefix) != std::string_view::npos)
    throw Error("there is more than one token; give just one");
  // Only its checksum says where it ends. Base64 comes in groups of four characters.
  for (std::size_t size = 4; size <= std::min(rest.size(), kLongestToken); size += 4) {
    if (auto token = decode_token(rest.substr(0, size))) return std::move(*token);
  }
  throw Error("the token is damaged; copy all of its line");
}

}  // namespace ratchetlog::mirror
