#include "verifier/options/attesters.hpp"

#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/files/load.hpp"
#include "schema/log/format/public_key.hpp"
#include "verifier/rules/attest/attester_set.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kMaxNoteFile = 4 << 20;

std::vector<std::string> saved_lines_of(const std::string& path) {
  return parse_small_file(path, kMaxNoteFile, tidy_lines);
}

void add_witness(Attesters& attesters, std::string_view origin, std::string_view text) {
  const WitnessKey witness = naming_in_errors(origin, [&] { return WitnessKey(text); });
  const NoteKey& key = witness.get();
  // A cosignature does not cover the witness's name, so one key under two names would count twice.
  for (const Party& party : attesters.parties) {
    const NoteKey& known = std::get<WitnessKey>(party.proof).get();
    if (known.key != key.key) continue;
    if (known.name == key.name) return;
    throw Error("{}: {} has the same key as {}; give one of them", origin, key.name, known.name);
  }
  attesters.parties.push_back({"witness " + key.name, witness});
}

void add_witnesses(Attesters& attesters, const std::string& key_or_file) {
  std::error_code unusable_as_path;
  const bool is_key =
      key_or_file.find('+') != std::string::npos && !std::filesystem::exists(key_or_file, unusable_as_path);
  const std::string origin = is_key ? "--witness" : key_or_file;
  std::vector<std::string> lines = is_key ? tidy_lines(key_or_file) : saved_lines_of(key_or_file);
  std::erase_if(lines, [](const std::string& line) { return line.starts_with('#'); });
  if (lines.empty()) throw Error("{}: holds no witness's key", origin);
  for (const std::string& line : lines) add_witness(attesters, origin, line);
}

GivenCheckpoint read_given(const Attesters& attesters, const std::string& path) {
  const std::vector<std::string> text = saved_lines_of(path);
  const auto size = text.size() > 3 ? parse_count(text[1]) : std::nullopt;
  const auto root = size ? to_digest(from_base64(text[2]).value_or(Buffer())) : std::nullopt;
  if (!root || !is_log_name(text[0])) throw Error("{}: not a checkpoint", path);

  GivenCheckpoint given{path, text[0], {static_cast<std::uint64_t>(*size), *root}};
  std::vector<SignatureLine> lines;
  for (const std::string& each : std::span(text).subspan(3)) {
    std::optional<SignatureLine> line = SignatureLine::parse(each);
    if (!line) continue;
    // The log's other line, that of its submission key, is a bare Ed25519 signature.
    given.has_seal = given.has_seal || (line->name == given.log_name && line->signature.size() > 128);
    lines.push_back(std::move(*line));
  }
  Attestations attested_by = attesters.examine(head_text(given.log_name, given.head), lines);
  if (attested_by.fault) throw Error("{}: damaged checkpoint: {}", path, *attested_by.fault);
  given.vouches = std::move(attested_by.vouches);
  if (!given.has_seal &&
      std::ranges::all_of(given.vouches, [](const Vouch& each) { return each.imprint.has_value(); }))
    throw Error("{}: has neither a seal nor a cosignature by a witness that you gave", path);
  return given;
}

}  // namespace

std::shared_ptr<const Attesters> load_attesters(const AttestOptions& options,
                                                const std::vector<std::string>& checkpoints) {
  auto attesters = std::make_shared<Attesters>();
  for (const std::string& each : options.witnesses) add_witnesses(*attesters, each);
  for (const std::string& path : options.tsa_roots) {
    const TsaRoots roots = load_tsa_roots(path);
    attesters->parties.push_back({"authority " + roots.name(), roots});
  }
  const std::int64_t parties = std::ssize(attesters->parties);
  if (parties == 0 && options.quorum) throw Error("--quorum needs --witness or --tsa-root");
  if (parties == 0 && options.requires_vouching)
    throw Error("--require-vouched needs --witness or --tsa-root");
  if (parties == 0) return nullptr;

  const auto quorum = options.quorum ? parse_count(*options.quorum) : parties;
  if (quorum < 1 || quorum > parties) {
    throw Error("--quorum: '{}' is not from 1 to {}, the number of different witnesses and authorities given",
                *options.quorum, parties);
  }
  attesters->quorum = static_cast<std::size_t>(*quorum);
  for (const std::string& path : checkpoints) attesters->given.push_back(read_given(*attesters, path));
  std::ranges::sort(attesters->given, {}, [](const GivenCheckpoint& each) { return each.head.size; });
  return attesters;
}

bool is_witness_copy(const Attesters* attesters, const std::string& checkpoint) {
  if (attesters == nullptr) return false;
  const auto given = std::ranges::find(attesters->given, checkpoint, &GivenCheckpoint::path);
  return given != attesters->given.end() && !given->has_seal;
}

}  // namespace ratchetlog
