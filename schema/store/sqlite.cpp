#include "schema/store/sqlite.hpp"

#include <cctype>
#include <cstring>

#include "schema/base/escape.hpp"

namespace ratchetlog {
namespace {

// Above the largest value of an honest store, which is a public key file.
constexpr int kLargestValue = 32 << 20;
constexpr int kLongestStatement = 64 << 10;
constexpr int kBusyWaitMillis = 2000;

std::string uri_of(const std::filesystem::path& path, std::string_view parameters) {
  std::string uri = "file://";
  for (const char each : std::filesystem::absolute(path).string()) {
    const auto byte = static_cast<unsigned char>(each);
    uri += std::isalnum(byte) != 0 || each == '/' ? std::string(1, each) : fmt::format("%{:02x}", byte);
  }
  return fmt::format("{}?{}", uri, parameters);
}

SqliteError last_error(const Database& database) {
  const int code = sqlite3_errcode(database.get());
  // The text can quote names from the file.
  std::string cause = printable(std::string_view(sqlite3_errmsg(database.get())).substr(0, 200));
  const int system_error = sqlite3_system_errno(database.get());
  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && system_error != 0) {
    cause += fmt::format(" ({})", std::strerror(system_error));
  }
  return {database.file(), std::move(cause), code};
}

}  // namespace

Database::Database(const std::filesystem::path& path, int flags, const char* vfs, std::string_view parameters)
    : file_(path.string()) {
  sqlite3* connection = nullptr;
  const int result = sqlite3_open_v2(uri_of(path, parameters).c_str(), &connection,
                                     flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, vfs);
  connection_.reset(connection);
  if (result != SQLITE_OK) fail();

  for (const int feature : {SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER,
                            SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, SQLITE_DBCONFIG_TRUSTED_SCHEMA}) {
    sqlite3_db_config(connection, feature, 0, nullptr);
  }
  sqlite3_db_config(connection, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  sqlite3_drop_modules(connection, nullptr);
  sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, kLargestValue);
  sqlite3_limit(connection, SQLITE_LIMIT_SQL_LENGTH, kLongestStatement);
  sqlite3_busy_timeout(connection, kBusyWaitMillis);
}

void Database::execute(const std::string& statements) {
  if (sqlite3_exec(get(), statements.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

std::int64_t Database::integer(std::string_view query) {
  Statement statement(*this, query);
  return statement.step() ? Row(statement).integer() : 0;
}

void Database::fail() const { throw last_error(*this); }

Transaction::Transaction(Database& database, const char* begin) : database_(database) {
  database.execute(begin);
}

Transaction::~Transaction() {
  if (sqlite3_get_autocommit(database_.get()) == 0) {
    sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

void Transaction::commit() { database_.execute("COMMIT"); }

Statement::Statement(Database& database, std::string_view query) : database_(&database) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(database.get(), query.data(), static_cast<int>(query.size()), &statement, nullptr) !=
      SQLITE_OK) {
    database.fail();
  }
  statement_.reset(statement);
}

bool Statement::step() {
  const int result = sqlite3_step(get());
  if (result == SQLITE_ROW) return true;
  if (result != SQLITE_DONE) fail();
  reset();
  return false;
}

void Statement::run() {
  while (step()) continue;
}

void Statement::reset() {
  sqlite3_reset(get());
  bound_ = 0;
}

void Statement::fail() {
  SqliteError error = last_error(*database_);
  reset();
  throw SqliteError(std::move(error));
}

}  // namespace ratchetlog
