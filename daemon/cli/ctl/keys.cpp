// `ratchetlogctl init`, `rekey`, `encrypt-key` and `decrypt-key`.
#include "daemon/cli/ctl/commands.hpp"
#include "daemon/cli/key_commands.hpp"

namespace ratchetlog {
namespace {

struct KeyArguments {
  KeyOptions key;
  std::optional<std::string> name;
  std::string layout = "rows";
  std::string new_passphrase_file;
  bool fresh = false;
};

void add_key_options(CLI::App& command, KeyOptions& key) {
  command.add_option("--scheme", key.scheme, "The signature scheme; 'signbench list' shows them all")
      ->type_name("SPEC");
  command
      .add_option("--min-retention", key.min_retention, "No younger record may ever be pruned (default 90d)")
      ->type_name("AGE");
  command
      .add_option("--officer-key", key.officer_key,
                  "Pin the Ed25519 public key (PEM) that may order redactions")
      ->type_name("FILE");
  command.add_flag("--allow-weak", key.allow_weak, "Accept a scheme with under 128 bits of security");
}

}  // namespace

void add_key_commands(CLI::App& app, Target& target) {
  const auto arguments = std::make_shared<KeyArguments>();
  CLI::App& init = add_command(app, "init", "Create a log and its key; never overwrites", target);
  add_key_options(init, arguments->key);
  init.add_option("--name", arguments->name, "The log's name (default: the host's)")->type_name("NAME");
  init.add_option("--layout", arguments->layout,
                  "rows, which sqlite3 can query, or packed, which is compressed")
      ->check(CLI::IsMember({"rows", "packed"}))
      ->capture_default_str();
  init.callback([&target, arguments] {
    run_init(target, arguments->key, arguments->name, layout_named(arguments->layout));
  });

  CLI::App& rekey = add_command(app, "rekey", "Go on with a new key, which the old one vouches for", target);
  add_key_options(rekey, arguments->key);
  rekey.add_flag("--fresh", arguments->fresh, "After a break-in: a key that verifiers must be handed");
  rekey.callback([&target, arguments] { run_rekey(target, arguments->key, arguments->fresh); });

  CLI::App& encrypt =
      add_command(app, "encrypt-key", "Encrypt a stopped log's key, or change its passphrase", target);
  encrypt.add_option("--new-passphrase-file", arguments->new_passphrase_file, "What to encrypt it with")
      ->type_name("FILE")
      ->required();
  encrypt.callback([&target, arguments] {
    change_passphrase(target, find_passphrase(arguments->new_passphrase_file));
    fmt::print("The key is encrypted. Give the daemon the new passphrase before you start it.\n");
  });

  add_command(app, "decrypt-key", "Store a stopped log's key unencrypted", target).callback([&target] {
    change_passphrase(target, nullptr);
    fmt::print(
        "The key is not encrypted. Take the passphrase from the daemon, or it encrypts the key again.\n");
  });
}

}  // namespace ratchetlog
