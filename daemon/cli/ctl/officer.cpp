// `ratchetlogctl officer`: keygen and sign.
#include "daemon/retention/officer.hpp"
#include "daemon/cli/ctl/commands.hpp"
#include "daemon/retention/order_list.hpp"
#include "daemon/retention/search_result.hpp"
#include "daemon/service/service.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/plural.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/files/load.hpp"
#include "schema/store/open_source.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kMaxSearchResult = 256 << 20;

struct OfficerArguments {
  std::string key;
  std::string public_half;
  std::string proof;
  std::vector<std::string> log_keys;
  std::vector<std::string> stores;
  std::string reason;
};

void show_ordered_record(const Proof& proof, const CheckedProof& checked) {
  fmt::print(stderr, "This order removes record {} of log {}: {}\n", proof.seq, checked.key->file().name,
             printable(checked.record.raw));
}

void sign_search_result(const OfficerArguments& arguments, const std::vector<LogKeyPtr>& keys,
                        const sign::Registry& registry) {
  const SearchResult result = parse_small_file(arguments.proof == "-" ? "/dev/stdin" : arguments.proof,
                                               kMaxSearchResult, SearchResult::parse);
  const OrderSigner signer = make_order_signer(arguments.key, keys, arguments.reason);
  OrderList list;
  prove_search_result(result, expand_folders(arguments.stores), keys, registry,
                      [&](const Proof& proof, const CheckedProof& checked) {
                        list.orders.push_back(signer(proof, checked));
                        show_ordered_record(proof, checked);
                      });
  std::ranges::sort(list.orders, {}, &Redaction::seq);
  fmt::print("{}", list.text());
  if (result.events > 0)
    fmt::print(stderr, "Left out: {} of the daemon, which cannot be redacted.\n",
               counted(result.events, "event"));
  if (result.redacted > 0)
    fmt::print(stderr, "Left out: {} redacted already.\n", counted(result.redacted, "record"));
  fmt::print(stderr, "In all it removes {}.\n", counted(list.orders.size(), "record"));
}

void run_officer_sign(const Target& target, const OfficerArguments& arguments) {
  const sign::Registry registry = registry_with(target.plugins);
  std::vector<LogKeyPtr> keys;
  keys.reserve(arguments.log_keys.size());
  for (const std::string& path : arguments.log_keys)
    keys.push_back(std::make_shared<LogKey>(load_public_key(path), registry));
  if (!arguments.stores.empty()) return sign_search_result(arguments, keys, registry);
  if (arguments.proof == "-") throw Error("a search result needs --store, with the log that was searched");
  const std::optional<Proof> proof = Proof::load(arguments.proof);
  const CheckedProof checked = proof ? check_proof(*proof, keys, registry) : CheckedProof{"it is damaged"};
  if (!checked.refusal.empty()) throw Error("{} proves nothing: {}", arguments.proof, checked.refusal);
  fmt::print("{}", make_order_signer(arguments.key, keys, arguments.reason)(*proof, checked).text());
  show_ordered_record(*proof, checked);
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

  CLI::App& sign = *officer.add_subcommand(
      "sign", "Print an order to redact the record of a proof, or all that a search found");
  sign.add_option("PROOF", arguments->proof,
                  "What 'ratchetlog prove' printed; with --store, 'ratchetlog show --output json', or - for "
                  "standard input")
      ->type_name("")
      ->required();
  sign.add_option("--store", arguments->stores,
                  "A store, segment or folder that has the records of the search")
      ->type_name("STORE")
      ->allow_extra_args(false);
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
