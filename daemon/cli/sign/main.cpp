#include "daemon/cli/sign/commands.hpp"
#include "daemon/seal/secrecy.hpp"
#include "schema/cli/program.hpp"

namespace ratchetlog::signing_tool {
namespace {

constexpr int kExitRefused = 1;
constexpr int kExitFailed = 2;

CLI::App& add_with_key(CLI::App& app, const char* name, const char* help, const char* key, Options& options) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_option("--key", options.key, key)->type_name("FILE")->required();
  command.add_option("--plugin", options.plugins, "A shared object with a signature scheme")
      ->type_name("FILE")
      ->allow_extra_args(false);
  return command;
}

CLI::App& add_with_secret_key(CLI::App& app, const char* name, const char* help, Options& options,
                              void (*run)(const Options&)) {
  CLI::App& command = add_with_key(app, name, help, "The secret key", options);
  command.add_option("--passphrase-file", options.passphrase_file, "What the key is encrypted with")
      ->type_name("FILE");
  command.callback([&options, run] { run(options); });
  return command;
}

void describe_commands(CLI::App& app, Options& options, bool& is_refused) {
  app.description("Signs files with a key that only moves forward, and verifies them.");
  app.require_subcommand(1);

  CLI::App& make =
      add_with_secret_key(app, "generate", "Make a key pair; never overwrites", options, generate);
  make.add_option("--public", options.public_key,
                  "Where the public key goes (default: the key's name + .pub)")
      ->type_name("FILE");
  make.add_option("--scheme", options.scheme, "The signature scheme; 'signbench list' shows them all")
      ->type_name("SPEC");
  make.add_flag("--allow-weak", options.allow_weak, "Accept a scheme with under 128 bits of security");

  CLI::App& sign = add_with_secret_key(app, "sign", "Sign files in the key's period", options, sign_files);
  sign.add_option("files", options.files, "Each gets FILE.sig; - is standard input")
      ->type_name("FILE")
      ->required();
  sign.add_option("--out", options.signature, "Where one file's signature goes; - is standard output")
      ->type_name("FILE");

  add_with_secret_key(app, "update", "Move to the next period, and erase the old key", options, update)
      .add_option("--to", options.to, "Move on to this period instead")
      ->type_name("PERIOD");

  CLI::App& verify = add_with_key(app, "verify", "Check the signatures of files", "The public key", options);
  verify.add_option("files", options.files, "Each is checked against FILE.sig; - is standard input")
      ->type_name("FILE")
      ->required();
  verify.add_option("--signature", options.signature, "One file's signature")->type_name("FILE");
  verify.add_option("--periods", options.periods, "Accept only these: 7, 3..7, ..7 or 3.. (default: any)")
      ->type_name("RANGE");
  verify.footer("Exits 0 if every signature is accepted, 1 if one is refused, and 2 if it could not check.");
  verify.callback([&] { is_refused = !verify_files(options); });

  add_with_secret_key(app, "status", "Show the key's scheme and period", options, print_status)
      .add_flag("--json", options.json, "As JSON");
  add_with_secret_key(app, "public-key", "Print the public key", options, print_public_key);
  add_with_secret_key(app, "encrypt-key", "Encrypt the key, or change its passphrase", options,
                      change_passphrase)
      .add_option("--new-passphrase-file", options.new_passphrase_file, "What to encrypt it with")
      ->type_name("FILE")
      ->required();
  add_with_secret_key(app, "decrypt-key", "Store the key unencrypted", options, change_passphrase);
}

}  // namespace
}  // namespace ratchetlog::signing_tool

int main(int argc, char** argv) {
  using namespace ratchetlog;
  forbid_memory_dumps();
  lock_stack();
  signing_tool::Options options;
  bool is_refused = false;
  const int failure =
      run_program("ratchetlog-sign", argc, argv, signing_tool::kExitFailed,
                  [&](CLI::App& app) { signing_tool::describe_commands(app, options, is_refused); });
  return failure == 0 && is_refused ? signing_tool::kExitRefused : failure;
}
