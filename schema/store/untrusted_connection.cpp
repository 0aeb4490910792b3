#include "schema/store/untrusted_connection.hpp"

#include "schema/base/escape.hpp"
#include "schema/store/read_only_vfs.hpp"

namespace ratchetlog {
namespace {

constexpr int kStepsPerUnitOfWork = 10'000;

const char* parameters_for(UntrustedConnection::Access access) {
  using Access = UntrustedConnection::Access;
  return access == Access::kShared ? "readonly_shm=1" : access == Access::kMainFileOnly ? "immutable=1" : "";
}

}  // namespace

UntrustedConnection::UntrustedConnection(const std::filesystem::path& path, Access access,
                                         const std::atomic<bool>* stop)
    : access_(access),
      stop_(stop),
      database_(path, SQLITE_OPEN_READONLY, read_only_vfs(access == Access::kShared),
                parameters_for(access)) {
  sqlite3_db_config(database_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  const auto must_stop = [](void* pointer) {
    auto& self = *static_cast<UntrustedConnection*>(pointer);
    return --self.work_left_ < 0 || (self.stop_ != nullptr && *self.stop_) ? 1 : 0;
  };
  sqlite3_progress_handler(database_.get(), kStepsPerUnitOfWork, must_stop, this);
}

// No honest query takes more than a few of SQLite's steps per byte of the file; a looping b-tree would.
void UntrustedConnection::allow_one_pass(const StoreFiles& files) {
  work_left_ = 1000 + files.bytes() / (kStepsPerUnitOfWork / 10);
}

SchemaCheck UntrustedConnection::read_schema() {
  try {
    return read_tables();
  } catch (const SqliteError& error) {
    if (error.code() != SQLITE_CORRUPT) throw;
  }
  // Only with these two does SQLite open a file that has fewer pages than its header says. It still cannot
  // write, as the connection and its VFS are read-only.
  sqlite3_db_config(database_.get(), SQLITE_DBCONFIG_DEFENSIVE, 0, nullptr);
  sqlite3_db_config(database_.get(), SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, nullptr);
  SchemaCheck schema = read_tables();
  schema.faults.insert(schema.faults.begin(), "is cut short, or its first page is damaged");
  return schema;
}

SchemaCheck UntrustedConnection::read_tables() {
  if (access_ == Access::kPrivateWal) database_.execute("PRAGMA locking_mode = EXCLUSIVE");
  database_.execute("PRAGMA cell_size_check = ON; PRAGMA mmap_size = 0; PRAGMA temp_store = MEMORY");
  SchemaCheck schema = check_schema(database_);
  if (!schema.tables_readable) return schema;
  // Most pages are read once, and are handled fastest while the cache fits in the processor's.
  database_.execute("PRAGMA cache_size = -256");
  queries_.emplace(database_);
  return schema;
}

std::optional<std::string> UntrustedConnection::structural_damage() {
  try {
    Statement check(database_, "PRAGMA quick_check(1)");
    const std::string_view result = check.step() ? Row(check).text() : "";
    if (result == "ok") return std::nullopt;
    return printable(result.substr(result.rfind('\n') + 1, 200));
  } catch (const SqliteError& error) {
    if (!error.is_damage()) throw;
    return error.cause();
  }
}

}  // namespace ratchetlog
