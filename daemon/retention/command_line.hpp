// ratchetlogctl's commands for pruning, legal holds and redaction.
#pragma once

#include "daemon/control/client.hpp"
#include "daemon/ctl/command_line.hpp"
#include "daemon/retention/officer.hpp"
#include "daemon/retention/orders.hpp"
#include "daemon/service/service.hpp"
#include "schema/text/codecs.hpp"

namespace ratchetlog {

struct RetentionArguments {
  std::string accept;
  std::string reason;
  std::vector<std::string> orders;
  std::optional<std::string> store;
  std::vector<std::string> log_keys;
  std::string proof;
  std::string key;
  std::string public_half;
};

inline void print_answer(const Target& target, const std::string& request) {
  fmt::print("{}\n", printable(ask_daemon(target.folder, request)));
}

inline void run_redact(const Target& target, const RetentionArguments& arguments) {
  std::vector<Redaction> orders(arguments.orders.size());
  std::ranges::transform(arguments.orders, orders.begin(), Redaction::load);
  if (arguments.store) {
    const PublicKeyFile key = PublicKeyFile::load(arguments.key);
    for (const Redaction& order : orders) fmt::print("{}\n", redact_in_copy(*arguments.store, order, key));
    return;
  }
  with_daemon(target, [&] {
    for (const Redaction& order : orders) print_answer(target, "redact " + to_base64(order.encode()));
  });
}

inline void run_officer_sign(const Target& target, const RetentionArguments& arguments) {
  const sign::Registry registry = registry_with(target.plugins);
  std::vector<LogKeyPtr> keys;
  keys.reserve(arguments.log_keys.size());
  for (const std::string& path : arguments.log_keys)
    keys.push_back(std::make_shared<LogKey>(PublicKeyFile::load(path), registry));
  const std::optional<Proof> proof = Proof::load(arguments.proof);
  const CheckedProof checked = proof ? check_proof(*proof, keys, registry) : CheckedProof{"it is damaged"};
  if (!checked.refusal.empty()) throw Error("{} proves nothing: {}", arguments.proof, checked.refusal);
  fmt::print("{}", sign_order(arguments.key, *proof, checked, keys, arguments.reason).text());
  fmt::print(stderr, "This order removes record {} of log {}: {}\n", proof->seq, checked.key->file().name,
             printable(checked.record.raw));
}

inline void add_officer_commands(CLI::App& app, Target& target,
                                 const std::shared_ptr<RetentionArguments>& arguments) {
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

inline void add_retention_commands(CLI::App& app, Target& target) {
  const auto arguments = std::make_shared<RetentionArguments>();

  CLI::App& prune = add_command(
      app, "prune", "Apply the running daemon's store.retention now, vouching for the clock", target);
  prune
      .add_option("--accept", arguments->accept,
                  "A closing seal with the right time; no earlier one counts as later")
      ->type_name("HASH");
  prune.callback([=, &target] {
    const std::string& hash = arguments->accept;
    if (!hash.empty() && !digest_from_hex(hash))
      throw Error("--accept: '{}' is not a seal's hash of 64 hex digits", hash);
    print_answer(target, "prune " + hash);
  });

  CLI::App& hold = add_command(app, "hold", "Place a legal hold, which stops pruning and redaction", target);
  hold.add_option("REASON", arguments->reason, "Sealed in an event, and shown by 'status'")
      ->type_name("")
      ->required();
  hold.callback([=, &target] {
    with_daemon(target, [&] { print_answer(target, "hold " + printable(arguments->reason)); });
  });

  add_command(app, "release", "End the legal hold", target).callback([&] {
    with_daemon(target, [&] { print_answer(target, "release"); });
  });

  CLI::App& redact = add_command(app, "redact", "Remove records' content by an officer's orders", target);
  redact.add_option("ORDER", arguments->orders, "What 'officer sign' printed")->type_name("")->required();
  CLI::Option* store =
      redact.add_option("--store", arguments->store, "Work on this archive, export or mirror instead")
          ->type_name("FILE");
  store->needs(
      redact.add_option("--log-key", arguments->key, "With --store: the public key that pins the officer")
          ->type_name("FILE")
          ->needs(store));
  redact.callback([=, &target] { run_redact(target, *arguments); });

  add_officer_commands(app, target, arguments);
}

}  // namespace ratchetlog
