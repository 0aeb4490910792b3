// `ratchetlogctl prune`, `hold`, `release` and `redact`.
#include <set>
#include "daemon/cli/ctl/commands.hpp"
#include "daemon/control/client.hpp"

#include "daemon/retention/order_list.hpp"
#include "daemon/retention/orders.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/plural.hpp"
#include "schema/files/load.hpp"
#include "schema/source/redact_batch.hpp"
#include "schema/store/open_source.hpp"

namespace ratchetlog {
namespace {

struct RetentionArguments {
  std::string accept;
  bool keeps_damage = false;
  std::string reason;
  std::vector<std::string> orders;
  std::optional<std::string> store;
  std::string log_key;
};

void print_answer(const Target& target, const std::string& request) {
  fmt::print("{}\n", printable(ask_daemon(target.folder, request)));
}

// The log on this host that `store` is a copy of: the one that was named, or else one that it lies in or the
// default.
std::optional<Target> own_log_of(const std::filesystem::path& store, const Digest& log, Target target,
                                 bool was_named) {
  const auto is_its_log = [&](const Folder& folder) {
    std::error_code absent;
    return std::filesystem::exists(folder.secret_key(), absent) &&
           load_public_key(folder.public_key()).log() == log;
  };
  if (was_named && load_public_key(target.folder.public_key()).log() != log)
    throw Error("{}: holds another log than the one that --log-key is of", target.folder.path.string());
  if (was_named) return target;
  for (auto above = std::filesystem::weakly_canonical(std::filesystem::absolute(store));
       above.has_relative_path();) {
    above = above.parent_path();
    if (is_its_log({above})) return Target{{above, target.folder.passphrase}, target.plugins};
  }
  return is_its_log(target.folder) ? std::optional(target) : std::nullopt;
}

// The records of a list may lie in several places, and a folder's in several files. So each takes its share.
class OrdersToApply {
 public:
  explicit OrdersToApply(const std::vector<std::string>& files) {
    for (const std::string& file : files) {
      const OrderList list = OrderList::load(file);
      has_list_ = has_list_ || !list.is_single_order;
      if (list.is_single_order) required_.insert(list.orders.front().seq);
      all_.insert(all_.end(), list.orders.begin(), list.orders.end());
    }
  }

  const std::vector<Redaction>& all() const { return all_; }
  bool has_list() const { return has_list_; }

  std::vector<Redaction> share_of(const std::filesystem::path& store, const Digest& log) {
    std::vector<Redaction> share = orders_for_store(store, log, all_);
    for (const Redaction& order : share) placed_.insert(order.seq);
    return share;
  }

  // After share_of() for every store.
  void report_absent(const std::string& place) const {
    std::set<std::int64_t> absent;
    for (const Redaction& order : all_) {
      if (placed_.contains(order.seq)) continue;
      if (required_.contains(order.seq)) throw Error("record {} is not in {}", order.seq, place);
      absent.insert(order.seq);
    }
    if (placed_.empty()) throw Error("none of the records is in {}", place);
    if (absent.empty()) return;
    fmt::print(stderr,
               "ratchetlogctl: {} lacks {} of the list, from {} on; apply it to the other copies too\n",
               printable(place), counted(absent.size(), "record"), *absent.begin());
  }

 private:
  std::vector<Redaction> all_;
  bool has_list_ = false;
  std::set<std::int64_t> required_;  // Those of single orders.
  std::set<std::int64_t> placed_;
};

void redact_in_store(const std::filesystem::path& store, const PublicKeyFile& key,
                     const std::optional<Target>& own, const std::vector<Redaction>& orders) {
  for (const Redaction& order : orders) {
    const std::string request = fmt::format("redact-copy {} {}", to_base64(order.encode()),
                                            printable(std::filesystem::absolute(store).string()));
    fmt::print("{}\n", redact_in_copy(store, order, key, [&] {
                         if (own) with_daemon(*own, [&] { ask_daemon(own->folder, request); });
                       }).text());
  }
}

void redact_in_copies(const Target& target, const RetentionArguments& arguments, OrdersToApply& orders,
                      bool dir_was_named) {
  const PublicKeyFile key = load_public_key(arguments.log_key);
  const std::string& place = *arguments.store;
  const std::optional<Target> own = own_log_of(place, key.log(), target, dir_was_named);
  if (orders.has_list() || std::filesystem::is_directory(place)) {
    for (const Redaction& order : orders.all()) require_genuine_order(order, key);
    for (const std::filesystem::path& store : expand_folders({&place, 1}))
      redact_in_store(store, key, own, orders.share_of(store, key.log()));
    orders.report_absent(place);
  } else {
    redact_in_store(place, key, own, orders.all());
  }
  if (own) return;
  fmt::print(
      stderr,
      "ratchetlogctl: the log's own folder is not here, so no legal hold was checked and no event sealed\n");
}

// Each destination has a cursor in the log's folder.
void warn_of_shipped_copies(const Folder& folder) {
  const auto is_cursor = [](const std::filesystem::directory_entry& file) {
    return file.path().native().ends_with("-shipped");
  };
  std::error_code unlisted;
  if (std::ranges::none_of(std::filesystem::directory_iterator(folder.path, unlisted), is_cursor)) return;
  fmt::print(
      stderr,
      "ratchetlogctl: what has gone to a bucket, a folder, Kafka or a SIEM keeps the text. A mirror gets "
      "the order, unless the record is pruned here first. See 'redact --store'\n");
}

void run_redact(const Target& target, const RetentionArguments& arguments, bool dir_was_named) {
  OrdersToApply orders(arguments.orders);
  if (arguments.store) return redact_in_copies(target, arguments, orders, dir_was_named);
  const Folder& folder = target.folder;
  const std::vector<Redaction> share =
      orders.has_list() ? orders.share_of(folder.store(), load_public_key(folder.public_key()).log())
                        : orders.all();
  with_daemon(target, [&] {
    for (const Redaction& order : share) print_answer(target, "redact " + to_base64(order.encode()));
  });
  if (!share.empty()) warn_of_shipped_copies(folder);
  if (orders.has_list()) orders.report_absent(folder.store());
}

}  // namespace

void add_retention_commands(CLI::App& app, Target& target) {
  const auto arguments = std::make_shared<RetentionArguments>();

  CLI::App& prune = add_command(
      app, "prune", "Apply the running daemon's store.retention now, vouching for the clock", target);
  prune
      .add_option("--accept", arguments->accept,
                  "A closing seal with the right time; no earlier one counts as later")
      ->type_name("HASH");
  prune.add_flag("--keep-damaged", arguments->keeps_damage,
                 "Archive what does not verify as it is, as evidence, and prune it");
  prune.callback([=, &target] {
    const std::string& hash = arguments->accept;
    if (!hash.empty() && !digest_from_hex(hash))
      throw Error("--accept: '{}' is not a seal's hash of 64 hex digits", hash);
    print_answer(target, (arguments->keeps_damage ? "prune-damaged " : "prune ") + hash);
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
  CLI::Option* store = redact
                           .add_option("--store", arguments->store,
                                       "Work on this archive, export, mirror or folder of them instead")
                           ->type_name("FILE");
  store->needs(
      redact
          .add_option("--log-key", arguments->log_key, "With --store: the public key that pins the officer")
          ->type_name("FILE")
          ->needs(store));
  redact.callback([=, &target, &redact] { run_redact(target, *arguments, redact.count("--dir") > 0); });
}

}  // namespace ratchetlog
