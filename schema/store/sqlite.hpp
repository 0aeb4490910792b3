// A thin, strict layer over SQLite. A connection and its statements belong to one thread at a time.
#pragma once

#include <sqlite3.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "schema/base/bytes.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog {

class SqliteError : public Error {
 public:
  SqliteError(const std::string& file, std::string cause, int code)
      : Error("{}: {}", file, cause), cause_(std::move(cause)), code_(code & 0xff) {}

  const std::string& cause() const { return cause_; }
  int code() const { return code_; }

  // Whether the file's content is at fault, rather than the disk or the caller.
  bool is_damage() const {
    return code_ == SQLITE_CORRUPT || code_ == SQLITE_NOTADB || code_ == SQLITE_TOOBIG ||
           code_ == SQLITE_ERROR || code_ == SQLITE_NOMEM || code_ == SQLITE_INTERRUPT;
  }

 private:
  std::string cause_;
  int code_;
};

class Database {
 public:
  // Views, triggers and extensions are off, so nothing in the file can run. `parameters` is a URI query.
  Database(const std::filesystem::path& path, int flags, const char* vfs, std::string_view parameters = {});

  void execute(const std::string& statements);
  std::int64_t integer(std::string_view query);

  sqlite3* get() const { return connection_.get(); }
  const std::string& file() const { return file_; }
  [[noreturn]] void fail() const;

 private:
  struct Close {
    void operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }
  };
  std::string file_;
  std::unique_ptr<sqlite3, Close> connection_;
};

// Rolls back unless committed.
class Transaction {
 public:
  Transaction(Database& database, const char* begin);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Database& database_;
};

class Statement {
 public:
  Statement(Database& database, std::string_view query);

  // Each binds the next parameter, without copying: values must outlive the run.
  Statement& bind(std::int64_t value) { return check(sqlite3_bind_int64(get(), ++bound_, value)); }
  Statement& bind(std::string_view text) {
    return check(sqlite3_bind_text64(get(), ++bound_, text.empty() ? "" : text.data(), text.size(),
                                     SQLITE_STATIC, SQLITE_UTF8));
  }
  Statement& bind(Bytes blob) {
    const void* data = blob.empty() ? static_cast<const void*>("") : blob.data();
    return check(sqlite3_bind_blob64(get(), ++bound_, data, blob.size(), SQLITE_STATIC));
  }
  template <typename Value>
  Statement& bind_if(bool present, const Value& value) {
    return present ? bind(value) : check(sqlite3_bind_null(get(), ++bound_));
  }

  // False at the end, where the statement is made ready for new parameters, as it is on an error.
  bool step();
  void run();
  void reset();

  sqlite3_stmt* get() const { return statement_.get(); }

 private:
  Statement& check(int result) {
    if (result != SQLITE_OK) fail();
    return *this;
  }
  [[noreturn]] void fail();

  struct Finalize {
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };
  Database* database_;
  std::unique_ptr<sqlite3_stmt, Finalize> statement_;
  int bound_ = 0;
};

// Reads the current row from left to right. SQLite never converts a value: one of another type than
// asked for reads as empty and spoils the row. Views are valid until the statement's next step.
class Row {
 public:
  explicit Row(const Statement& statement) : statement_(statement.get()) {}

  // The arguments of an SQL function, in place of a result.
  explicit Row(sqlite3_value* const* values) : values_(values) {}

  // Skips the next value if it is null.
  bool skip_null() {
    if (next_type() != SQLITE_NULL) return false;
    ++column_;
    next_ = nullptr;
    return true;
  }

  std::int64_t integer() {
    sqlite3_value* value = take(SQLITE_INTEGER);
    return value != nullptr ? sqlite3_value_int64(value) : 0;
  }
  std::int64_t integer(std::int64_t least, std::int64_t most) {
    const std::int64_t value = integer();
    expect(least <= value && value <= most);
    return std::clamp(value, least, most);
  }
  Bytes blob() { return content(take(SQLITE_BLOB)); }
  std::string_view text() { return text_of(content(take(SQLITE_TEXT))); }
  Digest digest() {
    const auto digest = to_digest(blob());
    expect(digest.has_value());
    return digest.value_or(Digest{});
  }

  // Null stands for empty, so a value that is present must not be.
  Bytes blob_or_null() { return skip_null() ? Bytes() : filled(blob()); }
  std::string_view text_or_null() { return skip_null() ? std::string_view() : filled(text()); }
  void null() {
    if (!skip_null()) take(SQLITE_NULL);
  }

  // The next value's bytes whether it is a blob or text, for showing what a spoilt row holds.
  Bytes blob_or_misplaced_text() {
    if (next_type() != SQLITE_TEXT) return blob();
    expect(false);
    return bytes_of(text());
  }

  void expect(bool condition) { sound_ = sound_ && condition; }
  [[nodiscard]] bool sound() const { return sound_; }

 private:
  int next_type() {
    if (next_ != nullptr) return type_;
    next_ = values_ != nullptr ? values_[column_] : sqlite3_column_value(statement_, column_);
    return type_ = sqlite3_value_type(next_);
  }

  sqlite3_value* take(int type) {
    const bool fits = next_type() == type;
    sqlite3_value* value = std::exchange(next_, nullptr);
    ++column_;
    if (fits) return value;
    sound_ = false;
    return nullptr;
  }

  static Bytes content(sqlite3_value* value) {
    if (value == nullptr) return {};
    const auto* data = static_cast<const std::uint8_t*>(sqlite3_value_blob(value));
    return data == nullptr ? Bytes() : Bytes(data, static_cast<std::size_t>(sqlite3_value_bytes(value)));
  }

  template <typename View>
  View filled(View view) {
    expect(!view.empty());
    return view;
  }

  sqlite3_stmt* statement_ = nullptr;
  sqlite3_value* const* values_ = nullptr;
  sqlite3_value* next_ = nullptr;
  int type_ = SQLITE_NULL;  // Of next_.
  int column_ = 0;
  bool sound_ = true;
};

}  // namespace ratchetlog
