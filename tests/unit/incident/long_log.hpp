// A log with all that an incident brings together: snapshots, archives, slices and checkpoints.
#pragma once

#include <sys/wait.h>

#include "daemon/retention/pruner.hpp"
#include "daemon/seal/create.hpp"
#include "daemon/seal/snapshot.hpp"
#include "schema/files/load.hpp"
#include "schema/store/newest_checkpoint.hpp"
#include "schema/store/open_source.hpp"
#include "tests/rig/test_log.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {

using Paths = std::vector<std::filesystem::path>;

struct CommandResult {
  int exit_code;
  std::string output;  // Both streams.
};

// The real program, by the real clock, for which every test log is old.
inline CommandResult run_ratchetlog(const std::string& arguments) {
  // In a cross build, Meson names the emulator in that variable.
  const std::string command = fmt::format("$MESON_EXE_WRAPPER '{}' {} 2>&1", RATCHETLOG_PROGRAM, arguments);
  // NOLINTNEXTLINE(cert-env33-c): the tests choose every word.
  FILE* program = popen(command.c_str(), "r");
  std::string output;
  for (int each = 0; (each = std::fgetc(program)) != EOF;) output += static_cast<char>(each);
  const int status = pclose(program);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, output};
}

inline std::string as_arguments(const Paths& paths, std::string_view option = "") {
  std::string words;
  for (const auto& path : paths) words += fmt::format(" {} '{}'", option, path.string());
  return words;
}

inline void edit_store(const std::filesystem::path& store, const std::string& statements) {
  Database(store, SQLITE_OPEN_READWRITE, nullptr).execute("PRAGMA synchronous = OFF;" + statements);
}

inline std::int64_t ask_store(const std::filesystem::path& store, const std::string& query) {
  return Database(store, SQLITE_OPEN_READWRITE, nullptr).integer(query);
}

inline bool is_packed(const std::filesystem::path& store) {
  return ask_store(store, "SELECT count(*) FROM sqlite_schema WHERE name = 'blocks'") == 1;
}

// Takes out these seals with all that belongs to them, as neatly as someone without the key can.
inline void remove_seals(const std::filesystem::path& store, const std::string& condition) {
  edit_store(store,
             fmt::format("DELETE FROM {0} WHERE EXISTS (SELECT 1 FROM seals WHERE ({1}) AND {0}.rowid >= "
                         "seals.first_seq AND {0}.rowid < seals.first_seq + seals.count);"
                         "DELETE FROM seals WHERE {1};"
                         "DELETE FROM key_paths WHERE period > (SELECT max(period) FROM seals)",
                         is_packed(store) ? "blocks" : "records", condition));
}

inline void alter_batch(const std::filesystem::path& store, std::int64_t first_seq) {
  edit_store(store, fmt::format("UPDATE {} WHERE rowid = {}",
                                is_packed(store) ? "blocks SET content = content || x'00'"
                                                 : "records SET priority = 0",
                                first_seq));
}

inline bool any_mentions(const std::vector<std::string>& sentences, std::string_view text) {
  return std::ranges::any_of(sentences,
                             [&](const std::string& each) { return each.find(text) != each.npos; });
}

// A period lasts an hour and has two batches of two messages, unless a test says otherwise.
struct LongLog : TestLog {
  explicit LongLog(Layout layout, Micros pin = 2 * kHour, std::uint64_t seed = 1)
      : TestLog({.policy = {.min_retention = pin}, .seed = seed, .layout = layout}) {
    pace.interval = kHour;
    order.config = {.age = pin, .archive = scratch / "archive"};
  }

  // What someone gets who copies the whole folder, key and all. His messages are called "forged".
  explicit LongLog(const LongLog& original, const Image& image)
      : TestLog(original, image), key_files(original.key_files), word("forged") {
    order.config = {.age = original.order.config.age, .archive = scratch / "archive"};
  }

  void send_two() {
    send({fmt::format("{} {}", word, sent.size()), fmt::format("{} {}", word, sent.size() + 1)});
  }

  void live(int periods) {
    if (!pacer) start();
    for (int period = 0; period < periods; ++period) {
      send_two();
      send_two();
      wait(pace.interval);
    }
  }

  // With a new pruner each time, as after a restart.
  PruneOutcome prune(bool by_hand = true) {
    order.by_hand = by_hand;
    return Pruner(
               folder, host, registry, [&](const auto& work) { work(*pacer); }, [] {})
        .run(order);
  }

  void take_fresh_key(Micros pin) {
    if (pacer) stop();
    const PublicKeyFile first = load_public_key(folder.public_key());
    const std::filesystem::path file =
        install_fresh_key(FolderLock::take(folder), host, first, {.min_retention = pin},
                          sign::SigningKey::generate(registry.parse(first.scheme), random_seed(host)));
    key_files.push_back(folder.later_public_key(load_public_key(file).fingerprint()));
    start();
  }

  std::filesystem::path snapshot(const std::string& name) const {
    REQUIRE(write_snapshot(folder, scratch / name));
    return scratch / name;
  }

  CommandResult export_slice(const std::string& name, const std::string& range) const {
    return run_ratchetlog(fmt::format("export{} --out '{}' {}", as_arguments({folder.store()}),
                                      (scratch / name).string(), range));
  }

  Checkpoint checkpoint() const { return newest_checkpoint(folder.store()); }

  // Oldest first.
  Paths archives() const {
    Paths files;
    std::error_code absent;
    for (const auto& file : std::filesystem::directory_iterator(*order.config.archive, absent))
      files.push_back(file);
    std::ranges::sort(files);
    return files;
  }

  Paths store_and_archives() const {
    Paths files = archives();
    files.insert(files.begin(), folder.store());
    return files;
  }

  // With all the log's keys.
  Request asking_of(Paths stores) const {
    Request asked{.stores = std::move(stores), .open = open_source, .now = host.wall()};
    for (const auto& file : key_files) asked.keys.push_back(load_key(file));
    return asked;
  }
  Checked check_all(Paths stores) const { return check(asking_of(std::move(stores))); }

  // `verify`, `show` or `report`, or else `fleet` on a folder of links to the stores.
  CommandResult run(const std::string& command, const Paths& stores, const std::string& options = "") const {
    if (command != "fleet") {
      return run_ratchetlog(fmt::format("{}{}{} {}{}", command, as_arguments(stores),
                                        as_arguments(key_files, "--key"), options,
                                        command == "report" ? " --out -" : ""));
    }
    const ScratchFolder links;
    for (const char* name : {"keys", "stores"}) std::filesystem::create_directory(links / name);
    for (const auto& key : key_files) std::filesystem::copy_file(key, links / "keys" / key.filename());
    for (std::size_t index = 0; index < stores.size(); ++index) {
      const std::filesystem::path place = links / "stores" / std::to_string(index);
      std::filesystem::create_directory(place);
      std::filesystem::create_symlink(stores[index], place / stores[index].filename());
    }
    return run_ratchetlog(fmt::format("fleet{}{} {}", as_arguments({links / "stores"}),
                                      as_arguments({links / "keys"}, "--keys"), options));
  }

  Paths key_files{folder.public_key()};
  std::string word = "honest";
  PruneOrder order;
};

inline bool trusts_forgery(const Checked& checked) {
  return any_mentions(checked.messages(Trust::kTrusted), "forged");
}

}  // namespace ratchetlog::test
