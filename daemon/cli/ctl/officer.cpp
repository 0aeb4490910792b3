// `ratchetlogctl officer`: keygen and sign.
#include "daemon/retention/officer.hpp"
#include "daemon/cli/ctl/commands.hpp"
#include "daemon/service/service.hpp"
#include "schema/base/escape.hpp"
#include "schema/files/load.hpp"

namespace ratchetlog {
namespace {

struct OfficerArguments {
  std::string key;
  std::string public_half;
  std::string proof;
  std::vector<std::string> log_keys;
  std::string reason;
};

void run_officer_sign(const Target& target, const OfficerArguments& arguments) {
  const sign::Registry registry = registry_with(target.plugins);
  std::vector<LogKeyPtr> keys;
  keys.reserve(arguments.log_keys.size());
  for (const std::string& path : arguments.log_keys)
    keys.push_back(std::make_shared<LogKey>(load_public_key(path), registry));
  const std::optional<Proof> proof = Proof::load(arguments.proof);
  const CheckedProof checked = proof ? check_proof(*proof, keys, registry) : CheckedProof{"it is damaged"};
  if (!checked.refusal.empty()) throw Error("{} proves nothing: {}", arguments.proof, checked.refusal);
  fmt::print("{}", sign_order(arguments.key, *proof, checked, keys, arguments.reason).text());
  fmt::print(stderr, "This order removes record {} of log {}: {}\n", proof->seq, checked.key->file().name,
             printable(checked.record.raw));
}

}  // namespace

void add_officer_commands(CLI::App& app, Target& target) {
  const auto arguments = std::make_shared<OfficerArguments>();
  CLI::App& officer = *app.add_subcommand("officer", "A redaction officer's work, off the log's host");
  officer.require_subcommand(1);

  CLI::App& keygen =
      *officer.add_subcommand("keygen", "Make an officer's key, for 'init --officer-key' to pin");
  keygen.add_option("--key", arguments->key, "Where to write the secret key")->type_name("FILE")->required();
  keygen.add_option("--public", arguments->public_half, "Where to write its public half")
      ->type_name("FILE")
      ->required();
  keygen.callback([=] { make_officer_key(arguments->key, arguments->public_half); });

  CLI::App& sign = *officer.add_subcommand("sign", "Print an order to redact the record of a proof");
  sign.add_option("PROOF", arguments->proof, "What 'ratchetlog prove' printed")->type_name("")->required();
  sign.add_option("--key", arguments->key, "The officer's secret key")->type_name("FILE")->required();
  sign.add_option("--log-key", arguments->log_keys, "The log's public key; repeat for fresh keys")
      ->type_name("FILE")
      ->allow_extra_args(false)
      ->required();
  sign.add_option("--reason", arguments->reason, "Every verification will show it")
      ->type_name("TEXT")
      ->required();
  sign.add_option("--plugin", target.plugins, "A shared object with the log's signature scheme")
      ->type_name("FILE")
      ->allow_extra_args(false);
  sign.callback([=, &target] { run_officer_sign(target, *arguments); });
}

}  // namespace ratchetlog
