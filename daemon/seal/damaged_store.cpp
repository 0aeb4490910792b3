#include "daemon/seal/damaged_store.hpp"

#include <cstdio>
#include <string>
#include <string_view>

#include "schema/base/file_io.hpp"
#include "schema/store/untrusted_store.hpp"
#include "schema/store/writer.hpp"

namespace ratchetlog {
namespace {

std::filesystem::path damaged_store_file(const Folder& folder, std::int64_t period, int copy = 1) {
  return folder.path / fmt::format("damaged-{:010}{}.db", period, copy == 1 ? "" : fmt::format(".{}", copy));
}

std::string cause_naming(const std::filesystem::path& kept) {
  return fmt::format("{}it is kept as {}, which holds the earlier records", kDamagedStoreCause,
                     kept.filename().string());
}

// A start moves the key on by at most one period before it commits a seal.
std::optional<std::filesystem::path> set_aside_by_last_start(const Folder& folder, std::int64_t period) {
  for (const std::int64_t then : {period, period - 1}) {
    if (!std::filesystem::exists(damaged_store_file(folder, then))) continue;
    if (size_of_file(folder.store()) > 0) {
      UntrustedStore store(folder.store());
      if (!store.schema().tables_readable ||
          store.read([](StoreQueries& queries) { return queries.newest_seal(); }))
        break;
    }
    return damaged_store_file(folder, then);
  }
  return std::nullopt;
}

DamagedStore resume_from_damaged(const std::filesystem::path& file, const Folder& folder, Host& host,
                                 TailFile& tail, const sign::Registry& registry) {
  KeyFiles key_files(folder, host);
  UntrustedStore store(file);
  if (!store.schema().tables_readable) {
    DamagedStore blank{{key_files.load(registry)}};
    blank.resumption.head.next.period = blank.resumption.signer.period();
    return blank;
  }
  return store.read([&](StoreQueries& queries) {
    return DamagedStore{resume(folder, key_files.load(registry), key_files, tail, queries, registry),
                        queries.layout()};
  });
}

// The main file goes first, so a WAL without one shows that the move was cut short.
void move_side_files(const Folder& folder, Host& host, const std::filesystem::path& kept) {
  if (size_of_file(folder.wal()) > 0)
    require_io(std::rename(folder.wal().c_str(), (kept.string() + "-wal").c_str()) == 0, folder.wal());
  std::filesystem::remove(folder.wal());
  std::filesystem::remove(folder.store().string() + "-shm");
  std::filesystem::remove(folder.damage_marker());
  host.sync(folder.path);
}

}  // namespace

DamagedStore set_aside_damaged_store(const Folder& folder, Host& host, std::int64_t period, TailFile& tail,
                                     const sign::Registry& registry) {
  DamagedStore damaged = resume_from_damaged(folder.store(), folder, host, tail, registry);
  std::filesystem::path kept = damaged_store_file(folder, period);
  for (int copy = 2; std::filesystem::exists(kept); ++copy) kept = damaged_store_file(folder, period, copy);
  require_io(std::rename(folder.store().c_str(), kept.c_str()) == 0, folder.store());
  host.sync(folder.path);
  move_side_files(folder, host, kept);
  damaged.resumption.discontinuity = cause_naming(kept);
  return damaged;
}

std::optional<DamagedStore> take_up_known_damage(const Folder& folder, Host& host, std::int64_t period,
                                                 TailFile& tail, const sign::Registry& registry) {
  // Opening the store undoes a making of its tables that was cut short, which leaves it empty.
  if (size_of_file(folder.store()) > 0 && size_of_file(folder.store().string() + "-journal") > 0)
    StoreWriter::roll_back_journal(folder.store(), host.sqlite_vfs());
  if (size_of_file(folder.store()) > 0 && std::filesystem::exists(folder.damage_marker()))
    return set_aside_damaged_store(folder, host, period, tail, registry);
  std::filesystem::remove(folder.damage_marker());  // A person has taken that store away.

  const std::optional<std::filesystem::path> kept = set_aside_by_last_start(folder, period);
  if (!kept) return std::nullopt;
  if (!std::filesystem::exists(folder.store())) move_side_files(folder, host, *kept);
  DamagedStore damaged = resume_from_damaged(*kept, folder, host, tail, registry);
  damaged.resumption.discontinuity = cause_naming(*kept);
  return damaged;
}

void mark_store_as_damaged(const Folder& folder, Host& host, const SqliteError& damage) {
  if (!std::filesystem::exists(folder.damage_marker()))
    host.write_durably(folder.damage_marker(), {}, kOwnerOnly);
  throw Error("{}; at its next start the daemon keeps this store aside, and logs on in a new one",
              damage.what());
}

}  // namespace ratchetlog
