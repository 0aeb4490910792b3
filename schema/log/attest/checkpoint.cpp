#include "schema/log/attest/checkpoint.hpp"

#include <ratchetlog/sign/sha256.hpp>

#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/base/version.hpp"
#include "schema/log/format/public_key.hpp"

namespace ratchetlog {
namespace {

constexpr std::string_view kSignatureMark = "\u2014 ";
constexpr std::size_t kKeyIdSize = 4;

// A note's key id, for a signature type that has no number: SHA-256(name || "\n" || 0xff || type || key).
Buffer note_key_id(std::string_view name, const Digest& key) {
  const Digest hash =
      sign::Sha256().update(bytes_of(name)).update(bytes_of("\n\xffratchetlog seal 1")).update(key).finish();
  return {hash.begin(), hash.begin() + kKeyIdSize};
}

// Sets `refusal` if the line has a seal of a newer format.
std::optional<Checkpoint> from_signature_line(const std::string& name, std::string_view line,
                                              std::optional<std::string>& refusal) {
  const std::string start = fmt::format("{}{} ", kSignatureMark, name);
  const auto decoded = line.starts_with(start) ? from_base64(line.substr(start.size())) : std::nullopt;
  if (!decoded) return std::nullopt;

  ByteReader in(*decoded);
  const Bytes key_id = in.bytes(kKeyIdSize);
  const Bytes body = in.counted();
  if (!refusal) refusal = newer_format_in(text_of(body), "seal");
  std::optional<Seal> seal = Seal::decode(body);
  if (!seal || !std::ranges::equal(key_id, note_key_id(name, seal->key))) return std::nullopt;
  return Checkpoint{name, std::move(*seal), Buffer(in.rest().begin(), in.rest().end())};
}

}  // namespace

std::string Checkpoint::text() const {
  const Buffer line =
      ByteWriter().bytes(note_key_id(name, seal.key)).counted(seal.encode()).bytes(signature).take();
  return fmt::format("{0}\n{1}\n{2}\n\n{3}{0} {4}\n", name, seal.end_seq(), to_base64(seal.root),
                     kSignatureMark, to_base64(line));
}

Checkpoint Checkpoint::parse(std::string_view text) {
  const std::vector<std::string> lines = tidy_lines(text);
  if (lines.size() < 4 || !is_log_name(lines[0]) || !parse_count(lines[1])) throw Error("not a checkpoint");

  std::optional<std::string> refusal;
  for (const std::string& line : std::span(lines).subspan(3)) {
    std::optional<Checkpoint> checkpoint = from_signature_line(lines[0], line, refusal);
    if (!checkpoint) continue;
    if (lines[1] != std::to_string(checkpoint->seal.end_seq()) ||
        lines[2] != to_base64(checkpoint->seal.root)) {
      throw Error("damaged checkpoint: its size or root is not the one that its seal signs");
    }
    return std::move(*checkpoint);
  }
  if (refusal) throw NewerFormat("{}", *refusal);
  throw Error("damaged checkpoint: no signature line carries a seal");
}

}  // namespace ratchetlog
