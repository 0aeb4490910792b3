#include "schema/base/codecs.hpp"

#include <sodium.h>

#include <charconv>

namespace ratchetlog {

std::string to_hex(Bytes bytes) {
  std::string text(2 * bytes.size(), '\0');
  if (!bytes.empty()) sodium_bin2hex(text.data(), text.size() + 1, bytes.data(), bytes.size());
  return text;
}

std::optional<Digest> digest_from_hex(std::string_view text) {
  Digest digest;
  if (text.size() != 2 * digest.size() || sodium_hex2bin(digest.data(), digest.size(), text.data(),
                                                         text.size(), nullptr, nullptr, nullptr) != 0) {
    return std::nullopt;
  }
  return digest;
}

std::string to_base64(Bytes bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  sodium_bin2base64(text.data(), text.size() + 1, bytes.data(), bytes.size(), sodium_base64_VARIANT_ORIGINAL);
  return text;
}

std::optional<Buffer> from_base64(std::string_view text) {
  // libsodium 1.0.18 reads any byte above 0x7f as a slash.
  if (std::ranges::any_of(text, [](char each) { return static_cast<unsigned char>(each) > 0x7f; }))
    return std::nullopt;
  if (text.empty()) return Buffer();
  Buffer bytes(text.size());
  std::size_t size = 0;
  if (sodium_base642bin(bytes.data(), bytes.size(), text.data(), text.size(), nullptr, &size, nullptr,
                        sodium_base64_VARIANT_ORIGINAL) != 0) {
    return std::nullopt;
  }
  bytes.resize(size);
  return bytes;
}

std::optional<std::int64_t> parse_count(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || text.front() == '-') return std::nullopt;
  return value;
}

}  // namespace ratchetlog
