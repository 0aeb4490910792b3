#include "daemon/mirror/attestation_merge.hpp"

#include "schema/log/attest/time_stamp.hpp"

namespace ratchetlog::mirror {
namespace {

// The time, and an Ed25519 signature.
constexpr std::size_t kCosignatureSize = 8 + 64;

bool can_attest(const SignatureLine& line, const Checkpoint& checkpoint) {
  if (!TimeStamp::is_carried_by(line)) return line.signature.size() == kCosignatureSize;
  const std::optional<TimeStamp> stamp = TimeStamp::from_token(line.signature);
  return stamp && stamp->imprint() == stamp_imprint(checkpoint);
}

}  // namespace

MergedAttestations merge_attestations(std::string_view kept, std::string_view offered,
                                      const Checkpoint& checkpoint) {
  MergedAttestations merged{std::string(kept)};
  auto held = SignatureLine::parse_all(kept);
  const auto further = SignatureLine::parse_all(offered);
  if (!held || !further) return {std::string(kept), true};

  for (const SignatureLine& line : *further) {
    // A witness's first word is its earliest, and so the one that counts.
    const auto says_the_same = [&](const SignatureLine& other) {
      return other.name == line.name && other.key_id == line.key_id &&
             (!TimeStamp::is_carried_by(line) || other.signature == line.signature);
    };
    if (std::ranges::any_of(*held, says_the_same)) continue;
    const std::string text = line.text();
    if (held->size() == SignatureLine::kMaxPerNote ||
        merged.lines.size() + text.size() > kMaxAttestationBytes || !can_attest(line, checkpoint)) {
      merged.has_refused = true;
      continue;
    }
    merged.lines += text;
    held->push_back(line);
  }
  return merged;
}

}  // namespace ratchetlog::mirror
