#include "verifier/proof/commands.hpp"

#include <unistd.h>

#include <ratchetlog/sign/error.hpp>

#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/proof/proof.hpp"
#include "schema/store/open_source.hpp"
#include "verifier/output/entries.hpp"
#include "verifier/output/result.hpp"

namespace ratchetlog {
namespace {

// A segment works a seal's hashes out from its records, so there only the signature shows a change. The
// store's own copy of the key is enough to tell damage.
void require_signed(Proof& proof, LogQueries& store) {
  const std::optional<PublicKeyFile> file = store.key_for(proof.seal.period);
  try {
    const sign::Registry registry;
    if (file && !LogKey(*file, registry).authenticate(proof.seal, proof.signature))
      throw Error("record {} is not as it was sealed; run 'ratchetlog verify'", proof.seq);
  } catch (const sign::Error& error) {
    fmt::print(stderr, "ratchetlog: not checked: the seal's signature: {}\n", printable(error.what()));
  }
}

}  // namespace

int run_prove(const ProveOptions& options) {
  const auto seq = parse_count(options.seq);
  if (!seq) throw Error("--seq: '{}' is not a record's number", options.seq);

  // Among many segments, all but one lack the record, and that is not worth a word of each.
  const std::vector<std::filesystem::path> files = expand_folders(options.stores);
  const bool lists_every_failure = files.size() <= options.stores.size();
  std::string failures;
  for (const std::filesystem::path& file : files) {
    const std::string& path = file.native();
    const auto source = open_source(path);
    std::optional<Proof> proof;
    try {
      source->require_tables();
      proof = source->read([&](LogQueries& store) -> std::optional<Proof> {
        if (!lists_every_failure && !(store.first_seq() <= seq && seq <= store.last_seq()))
          return std::nullopt;
        Proof found = Proof::of(store, *seq);
        if (store.layout() == Layout::kSegment) require_signed(found, store);
        return found;
      });
    } catch (const Error& error) {
      const std::string_view cause = error.what();
      failures += fmt::format("{}{}{}", failures.empty() ? "" : "; ",
                              cause.starts_with(path) ? "" : path + ": ", cause);
    }
    if (!proof) continue;
    write_result(proof->text());
    return 0;
  }
  if (failures.empty()) throw Error("record {} is in none of the stores", *seq);
  throw Error("{}", failures);
}

int refuse_proof(const std::string& path, std::string_view cause) {
  fmt::print(stderr, "ratchetlog: {} proves nothing: {}\n", printable(path), cause);
  return static_cast<int>(Verdict::kTampered);
}

bool was_key_taken(const Request& request, const Seal& seal) {
  const auto& stolen = request.stolen_key;
  return (request.break_in.period && seal.period >= *request.break_in.period) ||
         (stolen && stolen->log == seal.log && seal.period >= stolen->period);
}

int run_check_of_proof(const CheckProofOptions& options, std::string_view saved) {
  const std::string& path = options.proof;
  const std::string& output = options.output;
  const sign::Registry registry = registry_of(options.check);
  const Request request = request_of(options.check, registry);
  const std::optional<Proof> proof = naming_in_errors(path, [&] { return Proof::parse(saved); });
  if (request.attesters) throw Error("{}: a proof has no cosignatures or time stamps; a bundle does", path);
  const CheckedProof checked =
      proof ? check_proof(*proof, request.keys, registry) : CheckedProof{"it is damaged"};
  if (!checked.refusal.empty()) return refuse_proof(path, checked.refusal);

  const Seal& seal = proof->seal;
  const bool is_exposed = was_key_taken(request, seal);

  const EntryWriter writer(
      {.form = output, .on_terminal = isatty(STDOUT_FILENO) == 1, .in_colour = wants_colour("auto")});
  std::string text = writer.heading();
  writer.append(
      text, {{proof->seq, seal.period, is_exposed ? Trust::kPostCompromise : Trust::kTrusted, checked.record},
             checked.key->file().name});
  const std::string sentence = fmt::format(
      "Record {} of log {} was sealed in period {}, at {}. {}{}\n", proof->seq, checked.key->file().name,
      seal.period, format_for_people(seal.sealed_at),
      checked.record.transport == Transport::kFile
          ? "It was imported from a file, so nothing shows what became of it before then. "
          : "",
      is_exposed ? "The intruder had that period's key, so this proves nothing."
                 : "Only someone with the key of that period or an earlier one can have forged this.");
  const bool is_for_people = output == "short" || output == "verbose";
  write_result(is_for_people ? text + sentence : text);
  if (!is_for_people) fmt::print(stderr, "{}", sentence);
  return static_cast<int>(is_exposed ? Verdict::kExposed : Verdict::kIntact);
}

}  // namespace ratchetlog
