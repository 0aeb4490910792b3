// ratchetlogctl's commands for pruning, legal holds and redaction.
#pragma once

#include "daemon/control/client.hpp"
#include "daemon/ctl/command_line.hpp"
#include "daemon/retention/orders.hpp"
#include "schema/text/codecs.hpp"
#include "schema/text/escape.hpp"

namespace ratchetlog {

struct RetentionArguments {
  std::string accept;
  std::string reason;
  std::vector<std::string> orders;
  std::optional<std::string> store;
  std::string log_key;
};

inline void print_answer(const Target& target, const std::string& request) {
  fmt::print("{}\n", printable(ask_daemon(target.folder, request)));
}

inline void run_redact(const Target& target, const RetentionArguments& arguments) {
  std::vector<Redaction> orders(arguments.orders.size());
  std::ranges::transform(arguments.orders, orders.begin(), Redaction::load);
  if (arguments.store) {
    const PublicKeyFile key = PublicKeyFile::load(arguments.log_key);
    for (const Redaction& order : orders) fmt::print("{}\n", redact_in_copy(*arguments.store, order, key));
    return;
  }
  with_daemon(target, [&] {
    for (const Redaction& order : orders) print_answer(target, "redact " + to_base64(order.encode()));
  });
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
      redact
          .add_option("--log-key", arguments->log_key, "With --store: the public key that pins the officer")
          ->type_name("FILE")
          ->needs(store));
  redact.callback([=, &target] { run_redact(target, *arguments); });
}

}  // namespace ratchetlog
