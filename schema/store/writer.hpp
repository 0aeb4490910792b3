// The one connection that writes a store. Every change is one transaction, on disk before its call returns.
#pragma once

#include <ratchetlog/sign/keys.hpp>

#include <functional>
#include <span>

#include "schema/log/format/block.hpp"
#include "schema/store/block_placer.hpp"
#include "schema/store/queries.hpp"
#include "schema/store/wal_copier.hpp"

namespace ratchetlog {

struct Commit {
  Seal seal;
  sign::Signature signature;
  SealAttachments attachments;
  std::span<const Record> records;
  std::vector<Block> blocks;  // The records packed, if that was done ahead.
  Digest token{};
  Bytes copied_secret;                     // At a clean stop, so that the one file verifies.
  std::vector<const PublicKeyFile*> keys;  // Added if the store lacks them.
};

enum class Journal {
  kWal,     // For a store that is read while it grows.
  kAsItIs,  // A new store, or a snapshot, then stays a single file.
};

enum class EndCheck {
  kSkip,
  kRequire,  // Throws SqliteError with SQLITE_CORRUPT if the last page of a table cannot be read.
};

// With what its WAL holds.
struct StoreSize {
  std::uint64_t bytes = 0;
  std::uint64_t reusable = 0;  // The part of that which pruning has freed.
};

enum class WalFile {
  kTruncate,
  kReuse,  // It keeps its blocks, which a full disk might not give back.
};

class StoreWriter {
 public:
  // Makes the tables in an empty file.
  static void create(const std::filesystem::path& path, const char* vfs, Layout layout = Layout::kRows);

  // Rolls back a create() that a crash cut short, which leaves the file empty.
  static void roll_back_journal(const std::filesystem::path& path, const char* vfs);

  // Throws Error, and changes nothing, unless the file is a store with the expected tables.
  StoreWriter(const std::filesystem::path& path, const char* vfs, Journal journal = Journal::kWal,
              EndCheck check = EndCheck::kSkip);

  void commit(const Commit& commit);

  // What others have vouched for this seal's checkpoint. It replaces what was there.
  void set_attestations(std::int64_t seal, Bytes proofs);

  // An empty secret removes the copy.
  void set_copied_secret(Bytes secret);

  // Moves the WAL into the main file and empties it. False if a reader is in the way.
  [[nodiscard]] bool checkpoint(Micros timeout, WalFile wal = WalFile::kTruncate);

  // Under load, has another thread do most of the next checkpoint's work.
  void copy_wal_ahead() { wal_copier_.start_if_worthwhile(); }

  // A commit that failed can still appear after a crash, and one that a killed process left unsynced can
  // still vanish. After this, what the store shows is what it keeps.
  void settle();

  StoreSize size();

  StoreQueries& queries() { return queries_; }
  Database& database() { return database_; }

  // Makes one transaction of the changes that `work` makes, with the calls below or with SQL.
  void transact(const std::function<void()>& work);

  void add_key(const PublicKeyFile& key, Bytes handover);
  void set_handover(const PublicKeyFile& key, Bytes handover);
  void add_seal(const Seal& seal, Bytes signature, std::size_t shared, const SealAttachments& attachments);
  void add_records(std::span<const RecordRow> rows);
  void add_redaction(const Redaction& order);

  // Requires the packed layout. Given their `records`, a small block may be cut to fill a page.
  void add_blocks(std::int64_t seq, std::span<const Block> blocks, std::span<const Record> records);

  // In the packed layout, the blocks that start there.
  void remove_records(RowSpan seqs);

 private:
  void add_records(std::int64_t seq, std::span<const Record> records);

  Database database_;
  WalCopier wal_copier_;
  StoreQueries queries_;
  std::optional<Statement> insert_many_records_;
  Statement insert_record_;  // Or block.
  Statement insert_seal_;
  Statement delete_tail_;
  Statement insert_tail_;
  KeyPathWriter key_paths_;
  BlockPlacer block_placer_;
};

}  // namespace ratchetlog
