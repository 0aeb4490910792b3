#include "schema/store/untrusted_store.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <thread>

#include "schema/base/file_io.hpp"
#include "schema/files/load.hpp"
#include "schema/log/format/secret_key.hpp"
#include "schema/log/format/tail.hpp"
#include "schema/store/store_files.hpp"

namespace ratchetlog {
namespace {

constexpr int kMaxAttempts = 50;

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

std::int64_t size_of(const std::string& path) {
  const auto status = status_of(path);
  return status ? status->st_size : 0;
}

// Whether the file is there. Anything but a readable regular file is refused: a pipe would hang SQLite.
bool is_present(const std::string& path) {
  const auto status = status_of(path);
  if (!status) return false;
  if (!S_ISREG(status->st_mode)) throw Error("{}: not a regular file", path);
  if (access(path.c_str(), R_OK) != 0 && errno != ENOENT) fail_on(path);
  return true;
}

// Asked of SQLite's own handle, because closing another descriptor of the file would drop its locks.
bool has_sqlite_header(Database& database) {
  sqlite3_file* file = nullptr;
  std::array<char, 16> start{};
  sqlite3_file_control(database.get(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  file->pMethods->xRead(file, start.data(), start.size(), 0);
  return std::memcmp(start.data(), "SQLite format 3", start.size()) == 0;
}

sign::Secret read_tail_file(const std::string& path) {
  if (!is_present(path) || size_of(path) != kTailFileSize) return {};
  return read_secret_file(path, kTailFileSize);
}

void pause_before_retry(int attempt) { std::this_thread::sleep_for(std::chrono::milliseconds(attempt)); }

}  // namespace

UntrustedStore::UntrustedStore(std::filesystem::path file, OpenStores* among)
    : LogSource(std::move(file), among) {
  std::error_code error;
  real_path_ = std::filesystem::canonical(path(), error);
  if (error) throw Error("{}: {}", path().string(), error.message());
  if (std::filesystem::is_directory(real_path_)) {
    throw Error("{}: is a folder; give the store itself, such as {}", path().string(),
                (path() / "log.db").string());
  }
  is_present(path());
  open();
  note_use();
}

void UntrustedStore::close_until_read() {
  if (access_ == Access::kShared) return;
  side_readers_.switch_to(std::nullopt);
  connection_.reset();
  shared_memory_ = Descriptor();
  is_closed_ = true;
}

// Every open connection holds a lock on the shared memory. The file alone may be left from a crash, and
// then SQLite's read-only mode spins for minutes on a WAL that has a header and no valid frame.
bool UntrustedStore::is_in_use() {
  shared_memory_ =
      Descriptor(::open((real_path_.string() + "-shm").c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct flock probe {};
  probe.l_type = F_WRLCK;
  return shared_memory_ && fcntl(shared_memory_.get(), F_OFD_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
}

void UntrustedStore::open() {
  for (int attempt = 1;; ++attempt) {
    side_readers_.switch_to(std::nullopt);
    connection_.reset();
    files_when_opened_ = StoreFiles(real_path_);
    const std::string file = real_path_;
    const bool has_wal = is_present(file + "-wal");
    const bool is_live = is_present(file + "-shm") && is_in_use();
    is_present(file + "-journal");
    const auto settled = [&] { return attempt == kMaxAttempts || files_are_as_opened(); };
    try {
      open_as(!has_wal ? Access::kMainFileOnly : is_live ? Access::kShared : Access::kPrivateWal);
      if (access_ == Access::kShared || settled()) return;
    } catch (const SqliteError& error) {
      if (connection_ && error.is_damage() && settled()) {
        if (!has_sqlite_header(connection_->database()))
          throw NotAnSqliteFile("{}: not a ratchetlog store", path().string());
        schema_ = {{"is damaged: " + error.cause()}, false};
        return;
      }
      // Other failures pass by themselves if a daemon is just making or removing its side files.
      if (attempt == kMaxAttempts) throw;
    }
    pause_before_retry(attempt);
  }
}

void UntrustedStore::open_as(Access access) {
  access_ = access;
  if (size_of(real_path_) == 0) {
    schema_ = {{"is empty"}, false};
    return;
  }
  connection_.emplace(path(), access).allow_one_pass(StoreFiles(real_path_));
  schema_ = connection_->read_schema();
  // A WAL can supply every page, and so stand in for a file that is something else.
  if (!has_sqlite_header(connection_->database()))
    throw NotAnSqliteFile("{}: not a ratchetlog store", path().string());
  // Stock SQLite would roll this back first, and then show other rows than we checked.
  if (size_of(real_path_.string() + "-journal") > 0)
    schema_.faults.emplace_back("has a rollback journal beside it");
  // A link may lead elsewhere by now.
  if (schema_.faults.empty() && real_path_ == sqlite3_db_filename(connection_->database().get(), "main"))
    side_readers_.switch_to({{real_path_, access, files_when_opened_}});
}

void UntrustedStore::in_transaction(const std::function<void()>& work) {
  note_use();
  if (std::exchange(is_closed_, false)) open();
  for (int attempt = 1; attempt <= kMaxAttempts && connection_ && connection_->has_tables(); ++attempt) {
    const auto undisturbed = [&] { return access_ == Access::kShared || files_are_as_opened(); };
    try {
      connection_->allow_one_pass(StoreFiles(real_path_));
      const Transaction transaction(connection_->database(), "BEGIN");
      work();
      if (undisturbed()) return;
    } catch (const SqliteError& error) {
      const bool passing =
          error.code() == SQLITE_BUSY || error.code() == SQLITE_READONLY || error.code() == SQLITE_PROTOCOL;
      if (undisturbed() && (!passing || attempt == kMaxAttempts)) throw;
    }
    pause_before_retry(attempt);
    open();
  }
  throw Error("{}: keeps changing while it is read; check a copy of it", path().string());
}

StoreEnd UntrustedStore::end_of_this_transaction() {
  StoreQueries& store = connection_->queries();
  // The period can change between reading the row and the file, but hardly both before and after.
  const std::string tail_file = tail_file_of(real_path_);
  const sign::Secret before = read_tail_file(tail_file);
  StoreEnd end{.layout = store.layout(), .newest_seal = store.newest_seal(), .tail = store.tail()};
  if (end.newest_seal && end.tail) {
    const auto try_secrets = [&](const sign::Secret& candidates) {
      const Bytes secret = opening_secret(end.newest_seal->seal.tail, end.tail->token, candidates.expose());
      if (!secret.empty()) end.opening_secret = sign::Secret::copy_of(secret);
    };
    if (end.tail->has_secret) {
      try_secrets(store.copied_secret());
    } else {
      try_secrets(before);
      try_secrets(read_tail_file(tail_file));
    }
  }
  end.last_seq = store.last_seq();
  return end;
}

StoreEnd UntrustedStore::read_end(const std::function<void(Database&)>& while_pinned) {
  std::optional<std::int64_t> number_before;
  for (int attempt = 1;; ++attempt) {
    StoreEnd end;
    bool final = false;
    in_transaction([&] {
      end = end_of_this_transaction();
      // A mismatch is real once the store has stopped moving under it.
      final = !end.opening_secret.empty() || !end.newest_seal ||
              end.newest_seal->seal.number == number_before || attempt == kMaxAttempts;
      if (final && while_pinned) while_pinned(connection_->database());
    });
    if (final) return end;
    number_before = end.newest_seal->seal.number;
    pause_before_retry(attempt);
  }
}

std::optional<std::string> UntrustedStore::structural_damage() {
  std::optional<std::string> damage;
  in_transaction([&] { damage = connection_->structural_damage(); });
  return damage;
}

bool UntrustedStore::try_run_concurrently(const Query& query) {
  return side_readers_.read([&](UntrustedConnection& store) { query(store.queries()); });
}

bool UntrustedStore::try_check_structure_concurrently() {
  bool is_sound = false;
  const bool was_read =
      side_readers_.read([&](UntrustedConnection& store) { is_sound = !store.structural_damage(); });
  side_readers_.close_idle();
  return was_read && is_sound;
}

std::vector<std::string> UntrustedStore::absent_side_files() const {
  std::vector<std::string> absent;
  for (const char* suffix : {"-tail", "-wal"}) {
    if (!status_of(real_path_.string() + suffix)) absent.push_back(real_path_.filename().string() + suffix);
  }
  return absent;
}

}  // namespace ratchetlog
