#include "schema/store/writer.hpp"

#include "schema/log/chain/handover.hpp"
#include "schema/store/schema_check.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kRowsPerInsert = 64;

// OR ROLLBACK spares SQLite the journal that it would need to undo half a statement. Rows after the first
// leave their key to SQLite, which appends them without a search, in a fifth less time.
std::string insert_statement(std::string_view table, int columns, std::size_t rows = 1) {
  std::string after_key;
  for (int column = 1; column < columns; ++column) after_key += ",?";
  std::string statement = fmt::format("INSERT OR ROLLBACK INTO {} VALUES (?{})", table, after_key);
  for (std::size_t extra = 1; extra < rows; ++extra) statement += fmt::format(",(NULL{})", after_key);
  return statement;
}

// On the writer's own connection: any other would leave the copied period secret in its freed page cache.
void read_last_pages(Database& database) {
  const Layout layout = layout_of(database);
  database.execute("PRAGMA cell_size_check = ON");
  for (const sql::Object& object : sql::kObjects) {
    if (object.type == "table" && object.is_in(layout))
      database.execute(fmt::format("SELECT rowid FROM {} ORDER BY rowid DESC LIMIT 1", object.name));
  }
  database.execute("PRAGMA cell_size_check = OFF");
}

Database open_for_writing(const std::filesystem::path& path, const char* vfs, Journal journal,
                          EndCheck check) {
  Database database(path, SQLITE_OPEN_READWRITE, vfs);
  // Until the file is known to be ours, closing must not touch it.
  sqlite3_db_config(database.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  const SchemaCheck schema = check_schema(database);
  if (!schema.tables_readable) throw Error("{}: {}", path.string(), schema.faults.back());
  if (check == EndCheck::kRequire) read_last_pages(database);
  sqlite3_db_config(database.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);

  // secure_delete, or old tokens and the copied secret would linger in the page's free space.
  // A small cache passes a large batch on to the disk while its later rows are still being inserted.
  if (journal == Journal::kWal) database.execute("PRAGMA journal_mode = WAL");
  database.execute(
      "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
      "PRAGMA cache_size = -256; PRAGMA journal_size_limit = 16777216;");
  return database;
}

}  // namespace

void StoreWriter::create(const std::filesystem::path& path, const char* vfs, Layout layout) {
  Database database(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, vfs);
  database.execute(fmt::format("PRAGMA page_size = {}; PRAGMA synchronous = EXTRA", sql::kPageSize));
  Transaction transaction(database, "BEGIN IMMEDIATE");
  database.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", sql::kApplicationId,
                               sql::kStoreFormat));
  for (const sql::Object& object : sql::kObjects) {
    if (object.is_in(layout)) database.execute(std::string(object.definition));
  }
  transaction.commit();
}

StoreWriter::StoreWriter(const std::filesystem::path& path, const char* vfs, Journal journal, EndCheck check)
    : database_(open_for_writing(path, vfs, journal, check)),
      wal_copier_(database_, vfs),
      queries_(database_),
      insert_record_(database_, queries_.layout() == Layout::kRows
                                    ? insert_statement("records", kRecordColumns)
                                    : insert_statement("blocks", 3)),
      insert_seal_(database_, insert_statement("seals", kSealColumns)),
      delete_tail_(database_, "DELETE FROM tail"),
      insert_tail_(database_, insert_statement("tail", 2)) {}

void StoreWriter::transact(const std::function<void()>& work) {
  try {
    Transaction transaction(database_, "BEGIN IMMEDIATE");
    work();
    transaction.commit();
  } catch (...) {
    key_paths_ = {};
    throw;
  }
}

void StoreWriter::commit(const Commit& commit) {
  transact([&] {
    for (const PublicKeyFile* key : commit.keys) {
      const bool is_named_here = commit.seal.extensions.successor == key->identity();
      add_key(*key, is_named_here ? encode_handover(commit.seal, commit.signature.bytes) : Buffer());
    }
    if (commit.blocks.empty()) {
      add_records(commit.seal.first_seq, commit.records);
    } else {
      add_blocks(commit.seal.first_seq, commit.blocks, commit.records);
    }
    add_seal(commit.seal, commit.signature.bytes, commit.signature.shared, commit.attachments);
    delete_tail_.run();
    insert_tail_.bind(commit.token).bind_if(!commit.copied_secret.empty(), commit.copied_secret).run();
  });
}

void StoreWriter::add_key(const PublicKeyFile& key, Bytes handover) {
  const std::string text = key.text();
  Statement insert(database_, "INSERT OR IGNORE INTO keys VALUES (?, ?, ?)");
  insert.bind(key.first_period()).bind(text).bind_if(!handover.empty(), handover).run();
}

void StoreWriter::set_handover(const PublicKeyFile& key, Bytes handover) {
  const std::string text = key.text();
  Statement(database_, "UPDATE keys SET handover = ? WHERE file = ?").bind(handover).bind(text).run();
}

// SQLite does it at the first read.
void StoreWriter::roll_back_journal(const std::filesystem::path& path, const char* vfs) {
  Database(path, SQLITE_OPEN_READWRITE, vfs).integer("PRAGMA user_version");
}

void StoreWriter::add_seal(const Seal& seal, Bytes signature, std::size_t shared,
                           const SealAttachments& attachments) {
  const Bytes path =
      key_paths_.write(database_, seal.period, signature.first(std::min(shared, signature.size())));
  const auto used = static_cast<std::size_t>(std::ranges::mismatch(path, signature).in1 - path.begin());
  const Buffer extensions = seal.extensions.encode();
  bind_seal(insert_seal_, seal, extensions, used < path.size() ? std::optional(used) : std::nullopt,
            signature.subspan(used), attachments, queries_.layout());
  insert_seal_.run();
}

void StoreWriter::add_blocks(std::int64_t seq, std::span<const Block> blocks,
                             std::span<const Record> records) {
  const auto insert = [&](const Block& block) {
    const auto count = static_cast<std::int64_t>(block.count);
    insert_record_.bind(std::exchange(seq, seq + count)).bind(count).bind(Bytes(block.bytes)).run();
  };
  for (const Block& block : blocks) block_placer_.append(database_, block, records, insert);
}

void StoreWriter::add_records(std::int64_t seq, std::span<const Record> records) {
  if (queries_.layout() == Layout::kPacked) return add_blocks(seq, pack_blocks(records), records);
  // SQLite would number them on from a row that someone has planted further ahead.
  const bool appends = records.size() >= kRowsPerInsert && queries_.last_seq() < seq;
  if (appends && !insert_many_records_)
    insert_many_records_.emplace(database_, insert_statement("records", kRecordColumns, kRowsPerInsert));
  while (!records.empty()) {
    const std::size_t rows = appends && records.size() >= kRowsPerInsert ? kRowsPerInsert : 1;
    Statement& insert = rows == 1 ? insert_record_ : *insert_many_records_;
    insert.bind(seq);
    for (const Record& record : records.first(rows)) bind_record(insert, record);
    insert.run();
    seq += static_cast<std::int64_t>(rows);
    records = records.subspan(rows);
  }
}

void StoreWriter::add_records(std::span<const RecordRow> rows) {
  std::vector<Record> stretch;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    stretch.push_back(rows[index].record);
    if (index + 1 < rows.size() && rows[index + 1].seq == rows[index].seq + 1) continue;
    add_records(rows[index].seq + 1 - std::ssize(stretch), stretch);
    stretch.clear();
  }
}

void StoreWriter::add_redaction(const Redaction& order) {
  Statement insert(database_, insert_statement("redactions", 5));
  insert.bind(order.seq)
      .bind(order.leaf)
      .bind(order.ordered_at)
      .bind(order.reason)
      .bind(Bytes(order.signature))
      .run();
}

void StoreWriter::remove_records(RowSpan seqs) {
  const char* table = queries_.layout() == Layout::kRows ? "records" : "blocks";
  Statement(database_, fmt::format("DELETE FROM {} WHERE rowid BETWEEN ? AND ?", table))
      .bind(seqs.first)
      .bind(seqs.last)
      .run();
}

// Any synced write does it: its frame takes the place of a failed commit's first.
void StoreWriter::settle() { database_.execute(fmt::format("PRAGMA user_version = {}", sql::kStoreFormat)); }

StoreSize StoreWriter::size() {
  const std::int64_t page = database_.integer("PRAGMA page_size");
  return {static_cast<std::uint64_t>(page * database_.integer("PRAGMA page_count")),
          static_cast<std::uint64_t>(page * database_.integer("PRAGMA freelist_count"))};
}

void StoreWriter::set_attestations(std::int64_t seal, Bytes proofs) {
  Statement(database_, "INSERT OR REPLACE INTO attestations VALUES (?, ?)").bind(seal).bind(proofs).run();
}

void StoreWriter::set_copied_secret(Bytes secret) {
  Statement(database_, "UPDATE tail SET secret = ?").bind_if(!secret.empty(), secret).run();
}

bool StoreWriter::checkpoint(Micros timeout, WalFile wal) {
  const auto usual_timeout = static_cast<int>(database_.integer("PRAGMA busy_timeout"));
  sqlite3_busy_timeout(database_.get(), static_cast<int>(timeout / kMillisecond));
  const int mode = wal == WalFile::kTruncate ? SQLITE_CHECKPOINT_TRUNCATE : SQLITE_CHECKPOINT_RESTART;
  const int result = wal_copier_.checkpoint(mode);
  sqlite3_busy_timeout(database_.get(), usual_timeout);
  if (result != SQLITE_OK && result != SQLITE_BUSY) database_.fail();
  return result == SQLITE_OK;
}

}  // namespace ratchetlog
