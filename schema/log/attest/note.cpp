#include "schema/log/attest/note.hpp"

#include <strings.h>

#include <ratchetlog/sign/sha256.hpp>

#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog {
namespace {

constexpr std::string_view kLineMark = "\u2014 ";

bool is_signer_name(std::string_view name) {
  return !name.empty() && name.size() <= 255 && name.find_first_of(" \t+") == std::string_view::npos &&
         printable(name) == name;
}

}  // namespace

std::string SignatureLine::text() const {
  return fmt::format("{}{} {}\n", kLineMark, name,
                     to_base64(ByteWriter().integer(key_id).bytes(signature).view()));
}

std::optional<SignatureLine> SignatureLine::parse(std::string_view line) {
  if (!line.starts_with(kLineMark)) return std::nullopt;
  line.remove_prefix(kLineMark.size());
  const std::size_t space = line.find(' ');
  if (space == std::string_view::npos || !is_signer_name(line.substr(0, space))) return std::nullopt;
  const std::optional<Buffer> decoded = from_base64(line.substr(space + 1));
  if (!decoded || decoded->size() <= sizeof(std::uint32_t)) return std::nullopt;

  ByteReader in(*decoded);
  const auto key_id = in.integer<std::uint32_t>();
  return SignatureLine{std::string(line.substr(0, space)), key_id, {in.rest().begin(), in.rest().end()}};
}

std::optional<std::vector<SignatureLine>> SignatureLine::parse_all(std::string_view text) {
  std::vector<SignatureLine> lines;
  while (!text.empty()) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos || lines.size() == kMaxPerNote) return std::nullopt;
    std::optional<SignatureLine> line = parse(text.substr(0, end));
    if (!line) return std::nullopt;
    lines.push_back(std::move(*line));
    text.remove_prefix(end + 1);
  }
  return lines;
}

std::string head_text(std::string_view log_name, const merkle::TreeHead& head) {
  return fmt::format("{}\n{}\n{}\n", log_name, head.size, to_base64(head.root));
}

// The first four bytes of SHA-256(name || "\n" || type || key).
std::uint32_t NoteKey::id() const {
  const std::array<std::uint8_t, 2> between{'\n', static_cast<std::uint8_t>(type)};
  const Digest hash = sign::Sha256().update(bytes_of(name)).update(between).update(key).finish();
  return ByteReader(hash).integer<std::uint32_t>();
}

std::string NoteKey::text() const {
  return fmt::format("{}+{:08x}+{}", name, id(),
                     to_base64(ByteWriter().integer(static_cast<std::uint8_t>(type)).bytes(key).view()));
}

NoteKey NoteKey::parse(std::string_view text) {
  if (text.starts_with("PRIVATE+KEY+")) throw Error("this is a private key; give the public one");
  constexpr std::size_t kIdDigits = 8;
  const std::string_view name = text.substr(0, text.find('+'));
  const std::string_view rest = text.substr(name.size());
  const bool has_shape = is_signer_name(name) && rest.size() > kIdDigits + 2 && rest[kIdDigits + 1] == '+';
  const auto decoded = has_shape ? from_base64(rest.substr(kIdDigits + 2)) : std::nullopt;
  if (!decoded || decoded->empty()) {
    throw Error("'{}' is not a key of the form NAME+ID+BASE64", printable(text.substr(0, 120)));
  }

  const auto type = static_cast<Type>(decoded->front());
  if (type != Type::kEd25519 && type != Type::kCosignature) {
    throw Error("the key of {} has type {}, and only Ed25519 is supported", name, decoded->front());
  }
  const auto key = to_digest(Bytes(*decoded).subspan(1));
  NoteKey parsed{std::string(name), type, key.value_or(Digest{})};
  if (!key || strncasecmp(fmt::format("{:08x}", parsed.id()).c_str(), &rest[1], kIdDigits) != 0) {
    throw Error("the key of {} does not match its id; was it copied whole?", name);
  }
  return parsed;
}

}  // namespace ratchetlog
