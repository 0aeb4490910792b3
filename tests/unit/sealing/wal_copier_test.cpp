#include "schema/store/wal_copier.hpp"

#include "schema/base/file_io.hpp"
#include "tests/rig/scratch_folder.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

constexpr std::int64_t kPageSize = 4096;

struct BusyDatabase {
  BusyDatabase() { database.execute("PRAGMA journal_mode = WAL; CREATE TABLE pages (content)"); }

  void commit_pages(int count) {
    Transaction transaction(database, "BEGIN");
    for (int i = 0; i < count; ++i) database.execute("INSERT INTO pages VALUES (zeroblob(4000))");
    transaction.commit();
  }

  std::int64_t pages_in(const std::string& name) const {
    return static_cast<std::int64_t>(size_of_file(folder / name)) / kPageSize;
  }

  ScratchFolder folder;
  Database database{folder / "log.db", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr};
  WalCopier copier{database, nullptr};
};

}  // namespace

TEST_CASE("the WAL is copied on another thread only once there is much of it") {
  BusyDatabase busy;
  const int pages = GENERATE(10, 600);
  busy.commit_pages(pages);
  REQUIRE(busy.pages_in("log.db") < 10);
  busy.copier.start_if_worthwhile();
  busy.copier.wait();
  CHECK((busy.pages_in("log.db") > pages) == (pages == 600));
}

TEST_CASE("commits that overlap the copying are all kept, and the WAL starts over") {
  BusyDatabase busy;
  for (int commit = 0; commit < 200; ++commit) {
    busy.commit_pages(50);
    busy.copier.start_if_worthwhile();
  }
  busy.copier.wait();
  CHECK(busy.pages_in("log.db-wal") < 2000);
  Database reader(busy.folder / "log.db", SQLITE_OPEN_READONLY, nullptr);
  CHECK(reader.integer("SELECT count(*) FROM pages WHERE content = zeroblob(4000)") == 10'000);
  CHECK(reader.integer("SELECT integrity_check = 'ok' FROM pragma_integrity_check") == 1);
}

TEST_CASE("pages of the WAL that the disk fails to take are copied again") {
  BusyDatabase busy;
  busy.commit_pages(600);
  Database reader(busy.folder / "log.db", SQLITE_OPEN_READONLY, nullptr);
  reader.execute("BEGIN; SELECT count(*) FROM pages");
  busy.commit_pages(10);
  busy.copier.start_if_worthwhile();
  busy.copier.wait();
  reader.execute("COMMIT");

  // That pass was cut short and synced nothing. Its writes are lost, which only the next sync says.
  REQUIRE(busy.pages_in("log.db") > 600);
  std::filesystem::resize_file(busy.folder / "log.db", 100 * kPageSize);
  sqlite3_file* file = nullptr;
  sqlite3_file_control(busy.database.get(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  sqlite3_io_methods failing = *file->pMethods;
  failing.xSync = [](sqlite3_file*, int) { return SQLITE_IOERR_FSYNC; };
  const sqlite3_io_methods* working = std::exchange(file->pMethods, &failing);
  CHECK((busy.copier.checkpoint(SQLITE_CHECKPOINT_TRUNCATE) & 0xff) == SQLITE_IOERR);
  file->pMethods = working;

  CHECK(busy.copier.checkpoint(SQLITE_CHECKPOINT_TRUNCATE) == SQLITE_OK);
  CHECK(reader.integer("SELECT count(*) FROM pages WHERE content = zeroblob(4000)") == 610);
}

TEST_CASE("a WAL is not copied into another file that has taken the name of its own") {
  BusyDatabase busy;
  busy.commit_pages(600);
  std::filesystem::rename(busy.folder / "log.db", busy.folder / "moved.db");
  std::filesystem::copy_file(busy.folder / "moved.db", busy.folder / "log.db");
  busy.copier.start_if_worthwhile();
  busy.copier.wait();
  CHECK(busy.pages_in("log.db") < 10);
}

}  // namespace ratchetlog::test
